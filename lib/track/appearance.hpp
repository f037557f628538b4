#pragma once

#include <array>
#include <opencv2/core/types.hpp>

#include "image/luma.hpp"

namespace agelens {

/// A coarse pattern of light and dark over a head, which tells "the same as a moment ago" from
/// "someone else". It lives only as long as its track.
class Appearance {
 public:
  Appearance() = default;
  Appearance(const Luma& frame, const cv::Rect2f& box);

  /// A correlation: 1 is identical, 0 unrelated.
  [[nodiscard]] float similarity(const Appearance& other) const;
  void blend(const Appearance& newer, float share);

 private:
  static constexpr int kSide = 14;
  void standardise();

  std::array<float, size_t{kSide} * kSide> pattern_{};
};

}  // namespace agelens
