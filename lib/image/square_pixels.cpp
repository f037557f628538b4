#include "image/square_pixels.hpp"

#include <algorithm>
#include <cmath>

namespace agelens {

cv::Size square_size(cv::Size frame, double aspect) {
  const double distortion = std::max(aspect, 1 / aspect);
  if (!(distortion > 1.2 && distortion <= 4)) return frame;
  return {frame.width, std::clamp(cvRound(frame.height / aspect), 1, kMaxSide)};
}

Luma with_height(const Luma& frame, int height, cv::Mat& storage) {
  if (height == frame.height) return frame;
  storage.create(height, frame.width, CV_8U);
  cv::Mat pair(std::min(2, frame.height), frame.width, CV_8U);
  const int last_top = frame.height - pair.rows;
  for (int y = 0; y < height; ++y) {
    const double position = (y + 0.5) * frame.height / height - 0.5;
    const int top = std::clamp(cvFloor(position), 0, last_top);
    const auto lower_share = static_cast<uint16_t>(std::clamp(position - top, 0.0, 1.0) * 256);
    shrink(frame, {0, top}, 1, pair);
    const uint8_t* upper = pair.ptr(0);
    const uint8_t* lower = pair.ptr(pair.rows - 1);
    uint8_t* __restrict row = storage.ptr(y);
    for (int x = 0, width = frame.width; x < width; ++x) {
      row[x] = static_cast<uint16_t>(upper[x] * (256 - lower_share) + lower[x] * lower_share) >> 8;
    }
  }
  return Luma::of(storage);
}

}  // namespace agelens
