#pragma once

#include <optional>

#include "detect/detection.hpp"
#include "image/crop.hpp"

namespace agelens {

/// FG-NET's 68 points, in its order.
inline constexpr int kShapePoints = 68;
using Shape = std::array<cv::Point2f, kShapePoints>;

Landmarks landmarks_of(const Shape& shape);

/// A face to describe, in frame pixels.
struct FaceView {
  Luma frame;
  Landmarks landmarks;
  std::optional<Shape> shape;
  bool mirrored = false;  ///< Describe its mirror image.
};

/// A crop of a face, with its points in the crop's pixels, left and right as the crop shows them.
struct Patch {
  cv::Mat grey;
  Landmarks landmarks;
  std::optional<Shape> shape;

  static Patch cut(const FaceView& face, const Placement& place, cv::Size size);
};

}  // namespace agelens
