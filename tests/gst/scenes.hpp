#pragma once

#include <array>
#include <filesystem>

#include "support/footage.hpp"
#include "support/support.hpp"

namespace agelens::testing {

/// 320x240 and grey, with one face, whose centre is at `x`, 120.
inline cv::Mat scene(int x = 160) {
  return frame_with({320, 240}, {{x, 120}});
}

/// Saves `scene()` as raw frames.
inline void write_scene(const std::filesystem::path& path, int frames) {
  const cv::Mat stack = cv::repeat(scene(), frames, 1);
  write_file(path, std::string(stack.ptr<char>(), stack.total()));
}

inline cv::Mat empty_scene() {
  return frame_with({320, 240}, {});
}

/// A box around the face in `scene`, for tests that stand in for a detector.
inline cv::Rect2f scene_box(int x = 160) {
  return {x - 30.0F, 82, 60, 76};
}

/// In the colours of skin, so that the order of red and blue matters.
inline cv::Mat tinted(const cv::Mat& grey) {
  cv::Mat colour;
  cv::merge(std::vector<cv::Mat>{grey * 0.75, grey * 0.9, grey}, colour);
  return colour;
}

inline constexpr std::array kFormats{
    "I420", "YV12", "NV12",      "NV21",      "Y42B",      "Y444",      "Y41B",      "NV16",
    "NV61", "A420", "A444_10LE", "I422_12LE", "Y444_12LE", "P012_LE",   "P016_LE",   "NV24",
    "YUY2", "UYVY", "YVYU",      "I420_10LE", "I422_10LE", "Y444_10LE", "I420_12LE", "P010_10LE",
    "RGB",  "BGR",  "RGBx",      "BGRx",      "xRGB",      "xBGR",      "RGBA",      "BGRA",
    "ARGB", "ABGR", "GRAY8",     "GRAY16_LE"};

}  // namespace agelens::testing
