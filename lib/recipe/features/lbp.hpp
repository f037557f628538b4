#pragma once

#include <opencv2/core/mat.hpp>

namespace agelens {

/// Where a diagonal neighbour lies: between `inner` and `inner + 1` pixels out along both axes.
/// The bilinear weights of the pixels around it sum to 256.
struct LbpDiagonal {
  int inner;
  uint16_t near;
  uint16_t side;
  uint16_t far;

  explicit LbpDiagonal(int radius);
};

/// Each pixel's local binary pattern of eight neighbours on a circle, clockwise from the right.
/// A neighbour at least as bright as the centre sets its bit. Edges are repeated outwards.
cv::Mat lbp_codes(const cv::Mat& grey, int radius);

}  // namespace agelens
