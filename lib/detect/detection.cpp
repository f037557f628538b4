#include "detect/detection.hpp"

#include <algorithm>
#include <functional>

namespace agelens {

bool same_face(const cv::Rect2f& a, const cv::Rect2f& b, float limit) {
  const float common = (a & b).area();
  return common > 0 && (overlap(a, b) > limit || common > 0.8F * std::min(a.area(), b.area()));
}

void keep_best(std::vector<Detection>& detections, float limit, size_t most) {
  std::ranges::sort(detections, std::greater{}, &Detection::confidence);
  auto kept = detections.begin();
  for (const Detection& detection : detections) {
    if (static_cast<size_t>(kept - detections.begin()) == most) break;
    const auto same = [&](const Detection& best) {
      return same_face(best.box, detection.box, limit);
    };
    if (std::none_of(detections.begin(), kept, same)) *kept++ = detection;
  }
  detections.erase(kept, detections.end());
}

}  // namespace agelens
