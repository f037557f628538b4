#include "recipe/region.hpp"

#include <opencv2/imgproc.hpp>

#include "align/five_point.hpp"

namespace agelens {
namespace {

/// The box around all points, level with the eyes.
Placement around_points(const Shape& shape, cv::Size size) {
  const Placement level = EyeRegion{}.place(landmarks_of(shape), {1, 1});
  cv::Point2f least = level.to_crop(shape[0]);
  cv::Point2f most = least;
  for (const cv::Point2f& point : shape) {
    const cv::Point2f at = level.to_crop(point);
    least = {std::min(least.x, at.x), std::min(least.y, at.y)};
    most = {std::max(most.x, at.x), std::max(most.y, at.y)};
  }
  return {level.to_frame(least), level.across * (most.x - least.x) / size.width,
          level.down * (most.y - least.y) / size.height};
}

}  // namespace

Region::Region(const Settings& settings)
    : kind_(static_cast<Kind>(settings.choice("kind", {"eyes", "five-point", "points"}))),
      size_(settings.whole("width", 96, 24, 320), settings.whole("height", 108, 24, 320)),
      median_(settings.flag("median", false)),
      equalise_(settings.flag("equalise", false)) {
  if (kind_ != Kind::kEyes) return;
  ratios_ = {.beside = settings.number("beside", ratios_.beside, 0, 1.5F),
             .above = settings.number("above", ratios_.above, 0.1F, 2),
             .below = settings.number("below", ratios_.below, 0.1F, 2.5F)};
}

Placement Region::place(const FaceView& face) const {
  if (kind_ == Kind::kPoints && face.shape) return around_points(*face.shape, size_);
  if (kind_ == Kind::kEyes) return ratios_.place(face.landmarks, size_);
  const Placement square = align_five_points(face.landmarks, 1);
  return {square.origin, square.across / size_.width, square.down / size_.height};
}

Patch Region::cut(const FaceView& face) const {
  Patch patch = Patch::cut(face, place(face), size_);
  if (median_) cv::medianBlur(patch.grey, patch.grey, 3);
  if (equalise_) cv::equalizeHist(patch.grey, patch.grey);
  return patch;
}

}  // namespace agelens
