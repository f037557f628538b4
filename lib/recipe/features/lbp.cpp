#include "recipe/features/lbp.hpp"

#include <numbers>
#include <opencv2/core.hpp>

#include "base/simd.hpp"

namespace agelens {
namespace {

AGELENS_VECTORISED void code_run(const uint8_t* __restrict pixels, ptrdiff_t stride,
                                 ptrdiff_t count, ptrdiff_t radius, LbpDiagonal weights,
                                 uint8_t* __restrict codes) {
  for (ptrdiff_t i = 0; i < count; ++i) {
    const uint8_t* at = pixels + i;
    const auto straight = [&](ptrdiff_t step) -> uint8_t { return at[radius * step] >= *at; };
    const auto diagonal = [&](ptrdiff_t dx, ptrdiff_t dy) -> uint8_t {
      const uint8_t* near = at + weights.inner * (dx + dy);
      const auto sum =
          static_cast<uint16_t>(weights.near * near[0] + weights.side * (near[dx] + near[dy]) +
                                weights.far * near[dx + dy]);
      return static_cast<uint8_t>(sum >> 8) >= *at;
    };
    codes[i] = straight(1) | diagonal(1, stride) << 1 | straight(stride) << 2 |
               diagonal(-1, stride) << 3 | straight(-1) << 4 | diagonal(-1, -stride) << 5 |
               straight(-stride) << 6 | diagonal(1, -stride) << 7;
  }
}

}  // namespace

LbpDiagonal::LbpDiagonal(int radius) {
  const double distance = radius / std::numbers::sqrt2;
  inner = static_cast<int>(distance);
  const double part = distance - inner;
  side = cvRound(256 * part * (1 - part));
  far = cvRound(256 * part * part);
  near = 256 - 2 * side - far;
}

cv::Mat lbp_codes(const cv::Mat& grey, int radius) {
  cv::Mat padded;
  cv::copyMakeBorder(grey, padded, radius, radius, radius, radius,
                     cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
  // One run through the borders too, which costs less than a ragged end to every row.
  cv::Mat codes(grey.rows, padded.cols, CV_8U);
  code_run(padded.ptr(radius) + radius, padded.cols, padded.cols * grey.rows - 2 * radius, radius,
           LbpDiagonal(radius), codes.data);
  return codes.colRange(0, grey.cols);
}

}  // namespace agelens
