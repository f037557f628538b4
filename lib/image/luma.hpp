#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <opencv2/core/mat.hpp>

namespace agelens {

/// The grey that stands for everything outside a frame.
inline constexpr uint8_t kOutside = 128;

/// The longest side of a frame or photo, in pixels.
inline constexpr int kMaxSide = 16384;

/// A borrowed view of a frame's brightness, in the layout that the decoder left it in.
///
/// Throughout the library, pixel (x, y) covers the square from (x, y) to (x + 1, y + 1).
struct Luma {
  enum class Coding : uint8_t {
    kByte,  ///< One byte a sample: planar and packed YUV, grey.
    kWord,  ///< Little-endian 16-bit words; `shift` brings them to 8 bits.
    kRgb,   ///< Three bytes at the offsets `rgb`.
  };

  const uint8_t* data = nullptr;  ///< The first visible sample (for kRgb, the first pixel).
  int width = 0;
  int height = 0;
  ptrdiff_t stride = 0;  ///< Bytes from row to row.
  int step = 1;          ///< Bytes from pixel to pixel: 1 or 2; 3 or 4 for kRgb.
  Coding coding = Coding::kByte;
  int shift = 0;
  std::array<int, 3> rgb = {0, 1, 2};
  bool limited_range = false;  ///< Black is 16 and white 235.

  /// Views an 8-bit, one-channel, full-range picture.
  static Luma of(const cv::Mat& grey) {
    return {.data = grey.data,
            .width = grey.cols,
            .height = grey.rows,
            .stride = static_cast<ptrdiff_t>(grey.step)};
  }

  [[nodiscard]] cv::Size size() const { return {width, height}; }
};

/// Of a taller cell, only this many rows are read, evenly spread: reading is most of the cost.
inline constexpr int kRowsACell = 4;

/// Fills `out` (8-bit, already sized) with full-range means of `factor` x `factor` cells, the first
/// of which starts at `origin`. Cells that reach outside the frame are kOutside.
void shrink(const Luma& frame, cv::Point origin, int factor, cv::Mat& out);

}  // namespace agelens
