#include "track/appearance.hpp"

#include <numeric>

#include "detect/detection.hpp"
#include "image/crop.hpp"

namespace agelens {

Appearance::Appearance(const Luma& frame, const cv::Rect2f& box) {
  std::array<uint8_t, size_t{kSide} * kSide> pixels{};
  cv::Mat patch(kSide, kSide, CV_8U, pixels.data());
  // A little above the centre, for the hair.
  const cv::Point2f centre = centre_of(box) - cv::Point2f(0, 0.08F * box.height);
  crop(frame, Placement::around(centre, patch.size(), 1.25F * size_of(box) / kSide), patch);
  std::copy(pixels.begin(), pixels.end(), pattern_.begin());
  standardise();
}

float Appearance::similarity(const Appearance& other) const {
  return std::transform_reduce(pattern_.begin(), pattern_.end(), other.pattern_.begin(), 0.0F);
}

void Appearance::blend(const Appearance& newer, float share) {
  for (size_t i = 0; i < pattern_.size(); ++i)
    pattern_[i] += share * (newer.pattern_[i] - pattern_[i]);
  standardise();
}

void Appearance::standardise() {
  const float mean =
      std::reduce(pattern_.begin(), pattern_.end()) / static_cast<float>(pattern_.size());
  for (float& value : pattern_) value -= mean;
  const float length = std::sqrt(similarity(*this)) + 1e-6F;
  for (float& value : pattern_) value /= length;
}

}  // namespace agelens
