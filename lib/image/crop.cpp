#include "image/crop.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "base/simd.hpp"

namespace agelens {
namespace {

constexpr int kFractionBits = 16;
constexpr float kFarthest = 16.0F * kMaxSide;
constexpr int kLargestCells = 4096;

cv::Point fixed_point(cv::Point2f point) {
  return point * (1 << kFractionBits);
}

/// Bilinear samples along a line that stays at least one pixel inside `cells`.
AGELENS_VECTORISED void sample_row(const uint8_t* __restrict cells, int stride, cv::Point start,
                                   cv::Point step, int count, uint8_t* __restrict out) {
  // Only fetching the four neighbours is scalar. Runs are long, because a vector cannot be loaded
  // from scalars that have only just been stored.
  constexpr int kRun = 128;
  for (int done = 0; done < count; done += kRun, start += step * kRun) {
    const int length = std::min(kRun, count - done);
    std::array<int, kRun> places;
    std::array<uint16_t, kRun> tops;
    std::array<uint16_t, kRun> bottoms;
    for (int i = 0; i < length; ++i) {
      places[i] = ((start.y + i * step.y) >> kFractionBits) * stride +
                  ((start.x + i * step.x) >> kFractionBits);
    }
#pragma GCC unroll 4
    for (int i = 0; i < length; ++i) {
      std::memcpy(&tops[i], cells + places[i], 2);
      std::memcpy(&bottoms[i], cells + places[i] + stride, 2);
    }
    for (int i = 0; i < length; ++i) {
      const int right = ((start.x + i * step.x) >> 8) & 255;
      const int lower = ((start.y + i * step.y) >> 8) & 255;
      const int top = (tops[i] & 255) * (256 - right) + (tops[i] >> 8) * right;
      const int bottom = (bottoms[i] & 255) * (256 - right) + (bottoms[i] >> 8) * right;
      out[done + i] = static_cast<uint8_t>(((top << 8) + (bottom - top) * lower + (1 << 15)) >> 16);
    }
  }
}

AGELENS_VECTORISED void rescale(uint8_t* pixels, int count, float gain, float offset) {
  for (int x = 0; x < count; ++x) {
    const int grey = static_cast<int>(static_cast<float>(pixels[x]) * gain + offset);
    pixels[x] = static_cast<uint8_t>(std::clamp(grey, 0, 255));
  }
}

}  // namespace

Placement Placement::around(cv::Point2f centre, cv::Size size, float scale, float radians) {
  const cv::Point2f across(scale * std::cos(radians), scale * std::sin(radians));
  const cv::Point2f down(-across.y, across.x);
  return {centre - (across * size.width + down * size.height) / 2, across, down};
}

cv::Point2f Placement::to_crop(cv::Point2f point) const {
  const cv::Point2f offset = point - origin;
  return cv::Point2d(offset.cross(down), across.cross(offset)) / across.cross(down);
}

float Placement::scale() const {
  return static_cast<float>(std::sqrt(std::abs(across.cross(down))));
}

void crop(const Luma& frame, const Placement& placement, cv::Mat& out) {
  const cv::Point2f wide = placement.across * out.cols;
  const cv::Point2f tall = placement.down * out.rows;
  const cv::Point2f centre = placement.origin + (wide + tall) / 2;
  const cv::Point2f extent(std::abs(wide.x) + std::abs(tall.x),
                           std::abs(wide.y) + std::abs(tall.y));
  const bool near = cv::norm(centre) + cv::norm(extent) < kFarthest;  // False for NaN.

  // Whole-number averaging does most of the shrinking, and bilinear sampling the rest.
  const int factor = near ? std::max(1, static_cast<int>(placement.scale() + 0.3F)) : 1;
  if (!near || std::max(extent.x, extent.y) > static_cast<float>(factor * kLargestCells)) {
    out.setTo(kOutside);
    return;
  }
  const cv::Point origin = cv::Point(centre - extent / 2) - cv::Point(2 * factor, 2 * factor);
  const cv::Size size(static_cast<int>(extent.x) / factor + 6,
                      static_cast<int>(extent.y) / factor + 6);
  thread_local std::vector<uint8_t> storage;
  storage.resize(size.area());
  cv::Mat cells(size, CV_8U, storage.data());
  shrink(frame, origin, factor, cells);

  const cv::Point step = fixed_point(placement.across / factor);
  for (int y = 0; y < out.rows; ++y) {
    const cv::Point2f first = placement.to_frame({0.5F, static_cast<float>(y) + 0.5F});
    const cv::Point2f start = (first - cv::Point2f(origin)) / factor - cv::Point2f(0.5F, 0.5F);
    sample_row(cells.data, size.width, fixed_point(start), step, out.cols, out.ptr(y));
  }
}

float normalise(cv::Mat& patch) {
  constexpr float kDeviation = 36;
  constexpr float kNoiseVariance = 4;  // Keeps a flat patch from becoming pure noise.
  const cv::Rect middle(patch.cols / 4, patch.rows / 4, patch.cols / 2, patch.rows / 2);
  int64_t sum = 0;
  int64_t squares = 0;
  for (int y = middle.y; y < middle.br().y; ++y) {
    const uint8_t* row = patch.ptr(y) + middle.x;
    for (int x = 0; x < middle.width; ++x) {
      sum += row[x];
      squares += static_cast<int64_t>(row[x]) * row[x];
    }
  }
  const auto count = static_cast<float>(middle.area());
  const float mean = static_cast<float>(sum) / count;
  const float variance = std::max(0.0F, static_cast<float>(squares) / count - mean * mean);
  const float gain = kDeviation / std::sqrt(variance + kNoiseVariance);
  for (int y = 0; y < patch.rows; ++y)
    rescale(patch.ptr(y), patch.cols, gain, 128.5F - mean * gain);
  return std::sqrt(variance);
}

}  // namespace agelens
