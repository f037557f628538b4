#include "track/appearance.hpp"

#include <numeric>

#include "detect/detection.hpp"
#include "image/crop.hpp"

namespace agelens {

Appearance::Appearance(const Luma& frame, const cv::Rect2f& box) {
  std::array<uint8_t, size_t{kSide} * kSide> pixels{};
  cv::Mat patch(kSide, kSide, CV_8U, pixels.data());
  // A little above the centre, for the hair.
  const cv::Point2f centre = centre_of(box) - cv::Point2f(0, 0.05F * box.height);
  crop(frame, Placement::around(centre, patch.size(), 1.05F * size_of(box) / kSide), patch);
  // The corners are mostly background, which changes as the person walks.
  const auto weight = [](size_t index) {
    const cv::Point2f offset = cv::Point2f(cv::Point(index % kSide, index / kSide)) / (kSide - 1) -
                               cv::Point2f(0.5F, 0.5F);
    return std::max(0.0F, 1 - 5.5F * offset.x * offset.x - 3 * offset.y * offset.y);
  };
  float sum = 0;
  float total = 0;
  for (size_t i = 0; i < pixels.size(); ++i) {
    pattern_[i] = std::sqrt(static_cast<float>(pixels[i]));
    sum += weight(i) * pattern_[i];
    total += weight(i);
  }
  for (size_t i = 0; i < pixels.size(); ++i) pattern_[i] = weight(i) * (pattern_[i] - sum / total);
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
  const float length = std::sqrt(similarity(*this)) + 1e-6F;
  for (float& value : pattern_) value /= length;
}

}  // namespace agelens
