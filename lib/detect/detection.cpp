#include "detect/detection.hpp"

#include <algorithm>
#include <functional>

namespace agelens {

Detection shifted(Detection face, cv::Point2f shift) {
  face.box += shift;
  for (cv::Point2f& point : face.landmarks) point += shift;
  return face;
}

bool same_face(const cv::Rect2f& a, const cv::Rect2f& b) {
  const float common = (a & b).area();
  const float smaller = std::min(a.area(), b.area());
  // An eye, an ear or a chin can pass for a small face, but a real one is not seen through another.
  const float enough = 3 * smaller < std::max(a.area(), b.area()) ? 0.5F : 0.8F;
  return common > 0 && (overlap(a, b) > 0.35F || common > enough * smaller);
}

void keep_best(std::vector<Detection>& detections, Rivalry rivalry, size_t most) {
  std::ranges::sort(detections, std::greater{}, &Detection::confidence);
  auto kept = detections.begin();
  for (const Detection& detection : detections) {
    if (static_cast<size_t>(kept - detections.begin()) == most) break;
    const auto same = [&](const Detection& best) {
      return rivalry == Rivalry::kSameFace ? same_face(best.box, detection.box)
                                           : overlap(best.box, detection.box) > 0.4F;
    };
    if (std::none_of(detections.begin(), kept, same)) *kept++ = detection;
  }
  detections.erase(kept, detections.end());
}

}  // namespace agelens
