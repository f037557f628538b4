#include "record/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace agelens {
namespace {

/// `low` for NaN.
int round_within(float value, int low, int high) {
  return cvRound(std::fmax(std::fmin(std::fmax(value, low), high), low));
}

}  // namespace

cv::Rect whole_pixels(const cv::Rect2f& box, cv::Size frame) {
  const int left = round_within(box.x, 0, frame.width - 1);
  const int top = round_within(box.y, 0, frame.height - 1);
  return {left, top, round_within(box.br().x, left + 1, frame.width) - left,
          round_within(box.br().y, top + 1, frame.height) - top};
}

bool differs(const cv::Rect2f& a, const cv::Rect2f& b, float slack) {
  return std::max({std::abs(a.x - b.x), std::abs(a.y - b.y), std::abs(a.width - b.width),
                   std::abs(a.height - b.height)}) > slack;
}

void rescale(FrameRecord& record, cv::Size size) {
  if (size == cv::Size(record.width, record.height)) return;
  const float across = static_cast<float>(size.width) / record.width;
  const float down = static_cast<float>(size.height) / record.height;
  const auto stretch = [&](cv::Rect2f& box) {
    box = {box.x * across, box.y * down, box.width * across, box.height * down};
  };
  for (Face& face : record.faces) {
    stretch(face.box);
    for (cv::Point2f& point : face.landmarks) point = {point.x * across, point.y * down};
  }
  std::ranges::for_each(record.doubtful, stretch);
  record.width = size.width;
  record.height = size.height;
}

void move_box(Face& face, const cv::Rect2f& box) {
  const cv::Rect2f old = std::exchange(face.box, box);
  const auto held = [&](cv::Point2f point) { return box.contains(point) || !old.contains(point); };
  if (old.empty() || std::ranges::all_of(face.landmarks, held)) return;
  for (cv::Point2f& point : face.landmarks) {
    point = {box.x + (point.x - old.x) * box.width / old.width,
             box.y + (point.y - old.y) * box.height / old.height};
  }
}

}  // namespace agelens
