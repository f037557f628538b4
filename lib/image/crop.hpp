#pragma once

#include <opencv2/core/mat.hpp>

#include "image/luma.hpp"

namespace agelens {

/// Where a crop lies: maps its coordinates to the frame's.
struct Placement {
  cv::Point2f origin;  ///< The crop's top left corner.
  cv::Point2f across;  ///< One crop pixel to the right.
  cv::Point2f down;    ///< One crop pixel down.

  /// A crop of `size` around `centre`, `scale` frame pixels to each of its own, turned clockwise.
  static Placement around(cv::Point2f centre, cv::Size size, float scale, float radians = 0);

  [[nodiscard]] cv::Point2f to_frame(cv::Point2f point) const {
    return origin + across * point.x + down * point.y;
  }
  [[nodiscard]] cv::Point2f to_crop(cv::Point2f point) const;
  /// Frame pixels to a crop pixel.
  [[nodiscard]] float scale() const;
  /// The same place, seen in a mirror by a crop of that width.
  [[nodiscard]] Placement mirrored(int width) const {
    return {origin + across * width, -across, down};
  }
};

/// Fills `out` (8-bit, already sized) from the frame, averaging where it shrinks. A placement that
/// is not finite or is absurdly far away or stretched gives a blank crop.
void crop(const Luma& frame, const Placement& placement, cv::Mat& out);

/// Rescales an 8-bit crop so that its central half has a fixed mean and deviation, which removes
/// exposure and contrast. Returns the deviation that it had, in grey levels.
float normalise(cv::Mat& patch);

}  // namespace agelens
