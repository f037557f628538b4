#include "detect/pyramid.hpp"

#include <algorithm>

#include "detect/finder.hpp"

namespace agelens {

void Pyramid::shape(cv::Size frame, float min_size) {
  const int shorter = std::min(frame.width, frame.height);
  int factor = std::clamp(static_cast<int>(min_size / (Finder::kSmallest + 0.5F)), 1, shorter);
  size_t count = 0;
  for (cv::Size size = frame / factor;; size /= kStep, factor *= kStep) {
    if (levels_.size() == count) levels_.emplace_back();
    Level& level = levels_[count++];
    level.picture.create(size, CV_8U);
    level.factor = factor;
    // A face that fills the frame is a little larger than the frame.
    if (1.25F * static_cast<float>(std::min(size.width, size.height)) <= Finder::kLargest) break;
  }
  levels_.resize(count);
}

void Pyramid::update(const Luma& frame, cv::Rect region) {
  Luma source = frame;
  int factor = levels_[0].factor;
  for (Level& level : levels_) {
    region &= cv::Rect({}, level.picture.size());
    if (region.empty()) break;
    cv::Mat part = level.picture(region);
    shrink(source, region.tl() * factor, factor, part);
    source = Luma::of(level.picture);
    factor = kStep;
    const cv::Point end = region.br() + cv::Point(kStep - 1, kStep - 1);
    region = {cv::Point(region.x / kStep, region.y / kStep),
              cv::Point(end.x / kStep, end.y / kStep)};
  }
}

}  // namespace agelens
