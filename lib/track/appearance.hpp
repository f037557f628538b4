#pragma once

#include <array>
#include <opencv2/core/types.hpp>

#include "image/luma.hpp"

namespace agelens {

/// A coarse pattern of light and dark over a head, which tells "the same as a moment ago" from
/// "someone else". It lives only as long as its track.
class Appearance {
 public:
  static constexpr int kSide = 14;
  using Pattern = std::array<float, size_t{kSide} * kSide>;

  struct Match {
    cv::Point2f shift;  ///< In pixels.
    float similarity = 0;
  };

  Appearance() = default;
  Appearance(const Luma& frame, const cv::Rect2f& box);

  /// A correlation: 1 is identical, 0 unrelated.
  [[nodiscard]] float similarity(const Appearance& other) const;
  void blend(const Appearance& newer, float share);

  /// Where this pattern fits best, within a sixth of a face of `box`. Beyond that, no similarity.
  [[nodiscard]] Match seek(const Luma& frame, const cv::Rect2f& box) const;

 private:
  Pattern pattern_{};
};

}  // namespace agelens
