#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <opencv2/core/types.hpp>
#include <vector>

namespace agelens {

/// The eyes, the nose's tip and the mouth's corners; of each pair, the one on the picture's left
/// comes first.
using Landmarks = std::array<cv::Point2f, 5>;

/// A face in one frame, in its pixels. The box may reach outside the frame.
struct Detection {
  cv::Rect2f box;
  Landmarks landmarks{};
  float confidence = 0;
};

inline cv::Point2f centre_of(const cv::Rect2f& box) {
  return (box.tl() + box.br()) / 2;
}

inline cv::Rect2f box_around(cv::Point2f centre, cv::Size2f size) {
  return {centre - cv::Point2f(size) / 2, size};
}

/// A face's size: its height, unless the box is wider than faces are.
inline float size_of(const cv::Rect2f& box) {
  return std::max(box.height, 1.2F * box.width);
}

/// Intersection over union.
inline float overlap(const cv::Rect2f& a, const cv::Rect2f& b) {
  const float common = (a & b).area();
  return common > 0 ? common / (a.area() + b.area() - common) : 0;
}

inline float sigmoid(float logit) {
  return 1 / (1 + std::exp(-logit));
}

/// The inverse of sigmoid, kept finite.
inline float logit(float probability) {
  const float bounded = std::clamp(probability, 1e-6F, 1 - 1e-6F);
  return std::log(bounded / (1 - bounded));
}

Detection shifted(Detection face, cv::Point2f shift);

/// Whether two boxes show one face: they overlap well, or one lies in the other.
bool same_face(const cv::Rect2f& a, const cv::Rect2f& b);

/// Which boxes exclude each other. A rough proposal must not exclude one that lies inside it.
enum class Rivalry : uint8_t { kSamePlace, kSameFace };

/// Sorts by confidence and keeps the best detection of each face, `most` at most.
void keep_best(std::vector<Detection>& detections, Rivalry rivalry, size_t most);

}  // namespace agelens
