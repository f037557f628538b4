#pragma once

#include <cstdint>
#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <string_view>

// The decoders behind read_photo, and what they share. They stand in for OpenCV's, which take 90 ms
// to load, accept truncated files and tell no cause. Each gives upright 8-bit grey, or throws
// Error with the cause.
namespace agelens::photo {

cv::Mat decode_png(std::string_view bytes);
cv::Mat decode_webp(std::string_view bytes);
cv::Mat decode_tiff(const std::filesystem::path& path);
/// BMP and GIF.
cv::Mat decode_bitmap(std::string_view bytes);
/// Binary PGM and PPM. stb would ignore their value of white, and swap the bytes of deep ones.
cv::Mat decode_pnm(std::string_view bytes);

/// The size that a header claims, if it is within the limit.
cv::Size checked_size(int64_t width, int64_t height);

[[noreturn]] void throw_damaged(std::string_view detail);

/// Grey from 8-bit grey, grey and alpha, RGB or RGBA.
cv::Mat flattened(const cv::Mat& pixels);

/// Grey from 8-bit CMYK in which 255 is no ink.
cv::Mat grey_from_inks(const cv::Mat& inks);

/// The orientation, 1 to 8, in an EXIF block with or without its "Exif" header.
int exif_orientation(std::string_view block);

cv::Mat upright(const cv::Mat& stored, int orientation);

}  // namespace agelens::photo
