#pragma once

#include "focus/eye_region.hpp"
#include "recipe/face_view.hpp"
#include "recipe/settings.hpp"

namespace agelens {

/// A recipe's face region: where it lies, and how its pixels are cleaned.
class Region {
 public:
  explicit Region(const Settings& settings);

  [[nodiscard]] cv::Size size() const { return size_; }
  [[nodiscard]] bool needs_shape() const { return kind_ == Kind::kPoints; }

  [[nodiscard]] Patch cut(const FaceView& face) const;

 private:
  enum class Kind : uint8_t { kEyes, kFivePoint, kPoints };
  [[nodiscard]] Placement place(const FaceView& face) const;

  Kind kind_;
  cv::Size size_;
  EyeRegion ratios_;
  bool median_;
  bool equalise_;
};

}  // namespace agelens
