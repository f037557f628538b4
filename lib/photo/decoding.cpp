#include "photo/decoding.hpp"

#include <fmt/core.h>
#include <libexif/exif-data.h>

#include <opencv2/imgproc.hpp>
#include <string>

#include "base/error.hpp"
#include "base/owned.hpp"
#include "image/luma.hpp"

namespace agelens::photo {

cv::Size checked_size(int64_t width, int64_t height) {
  if (width < 1 || height < 1) throw_damaged("it has no pixels");
  if (width > kMaxSide || height > kMaxSide) {
    throw Error(
        fmt::format("is {}x{} pixels, and the limit is {} a side", width, height, kMaxSide));
  }
  return {static_cast<int>(width), static_cast<int>(height)};
}

void throw_damaged(std::string_view detail) {
  throw Error(fmt::format("is truncated or damaged ({})", detail));
}

cv::Mat flattened(const cv::Mat& pixels) {
  const int channels = pixels.channels();
  if (channels == 1) return pixels;
  cv::Mat grey;
  if (channels == 2) {
    cv::extractChannel(pixels, grey, 0);
  } else {
    cv::cvtColor(pixels, grey, channels == 3 ? cv::COLOR_RGB2GRAY : cv::COLOR_RGBA2GRAY);
  }
  for (int y = 0; channels != 3 && y < grey.rows; ++y) {
    const uint8_t* alpha = pixels.ptr(y) + channels - 1;
    for (uint8_t *at = grey.ptr(y), *end = at + grey.cols; at < end; ++at, alpha += channels) {
      *at = (*at * *alpha + kOutside * (255 - *alpha)) / 255;
    }
  }
  return grey;
}

cv::Mat grey_from_inks(const cv::Mat& inks) {
  cv::Mat grey;
  cv::Mat black;
  cv::cvtColor(inks, grey, cv::COLOR_RGBA2GRAY);
  cv::extractChannel(inks, black, 3);
  return grey.mul(black, 1.0 / 255);
}

int exif_orientation(std::string_view block) {
  constexpr std::string_view kHeader("Exif\0\0", 6);
  if (block.empty()) return 1;
  const std::string whole = std::string(block.starts_with(kHeader) ? "" : kHeader).append(block);
  const Owned<ExifData, exif_data_unref> exif(
      exif_data_new_from_data(reinterpret_cast<const uint8_t*>(whole.data()), whole.size()));
  const ExifEntry* entry =
      exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr) return 1;
  const ExifByteOrder order = exif_data_get_byte_order(exif.get());
  if (entry->format == EXIF_FORMAT_SHORT && entry->size >= 2) {
    return exif_get_short(entry->data, order);
  }
  // The standard asks for a short, but some cameras write a long.
  const bool is_long = entry->format == EXIF_FORMAT_LONG && entry->size >= 4;
  return is_long ? static_cast<int>(exif_get_long(entry->data, order)) : 1;
}

cv::Mat upright(const cv::Mat& stored, int orientation) {
  if (orientation < 2 || orientation > 8) return stored;
  // 5 to 8 are 1 to 4 with rows and columns swapped.
  cv::Mat picture = orientation > 4 ? cv::Mat(stored.t()) : stored;
  constexpr std::array<int, 3> kFlips = {1, -1, 0};
  if (const int flip = (orientation - 1) % 4; flip > 0)
    cv::flip(picture, picture, kFlips[flip - 1]);
  return picture;
}

}  // namespace agelens::photo
