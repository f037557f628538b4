#include "recipe/features/filter_bank.hpp"

#include <cstring>
#include <numbers>
#include <opencv2/core.hpp>

#include "base/simd.hpp"

namespace agelens {
namespace {

constexpr int kFilters = FilterBank::kFilters;
constexpr int kWidest = 16;  // Floats in a vector. Rows are computed in whole vectors.
using Narrow = float __attribute__((vector_size(32)));
using Wide = float __attribute__((vector_size(64)));

struct Pass {
  const std::vector<int>& offsets;
  const float* taps;
  int width;
  ptrdiff_t plane;  ///< From one filter's output to the next.
};

template <class Vector>
[[gnu::always_inline]] inline void filter_run(const Pass& pass, const float* row, float* out) {
  for (int x = 0; x < pass.width; x += sizeof(Vector) / sizeof(float)) {
    Vector sums[kFilters] = {};
    const float* taps = pass.taps;
    for (const int offset : pass.offsets) {
      Vector pixels;
      std::memcpy(&pixels, row + x + offset, sizeof pixels);
      Vector opposite;
      std::memcpy(&opposite, row + x - offset, sizeof opposite);
      pixels += opposite;
#pragma GCC unroll 8
      for (Vector& sum : sums) sum += pixels * *taps++;
    }
#pragma GCC unroll 8
    for (int i = 0; i < kFilters; ++i) {
      const Vector sum = sums[i];
      std::memcpy(out + i * pass.plane + x, &sum, sizeof sum);
    }
  }
}

AGELENS_VECTORISED void filter_row(const Pass& pass, const float* row, float* out) {
  // Eight wide sums would not fit in narrower registers.
  static const bool wide = cv::checkHardwareSupport(CV_CPU_AVX512_SKX);
  wide ? filter_run<Wide>(pass, row, out) : filter_run<Narrow>(pass, row, out);
}

}  // namespace

Bordered::Bordered(const cv::Mat& grey, int reach) : reach_(reach) {
  cv::Mat padded;
  cv::copyMakeBorder(grey, padded, reach, reach, reach, reach + kWidest,
                     cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
  padded.convertTo(pixels_, CV_32F, 1, -128);
}

FilterBank::FilterBank(const Matrix& filters) : side_(cvRound(std::sqrt(filters.cols))) {
  CV_Assert(filters.rows == kFilters && side_ * side_ == filters.cols && side_ % 2 == 1);
  Matrix turned;
  cv::flip(filters, turned, 1);
  CV_Assert(cv::norm(filters, turned, cv::NORM_INF) == 0);
  cv::transpose(filters.colRange(0, filters.cols / 2 + 1), taps_);
  taps_.row(taps_.rows - 1) *= 0.5;  // The centre is its own opposite.
}

FilterBank::Responses FilterBank::apply(const Bordered& picture, cv::Rect area) const {
  Matrix planes(kFilters * area.height, static_cast<int>(cv::alignSize(area.width, kWidest)));
  CV_Assert(reach() <= picture.reach_);
  std::vector<int> offsets(taps_.rows);
  for (int i = 0; i < taps_.rows; ++i) {
    offsets[i] = (i / side_ - reach()) * picture.pixels_.cols + i % side_ - reach();
  }
  const Pass pass{offsets, taps_[0], area.width, planes.cols * area.height};
  for (int y = 0; y < area.height; ++y) {
    filter_row(pass, &picture.pixels_(picture.reach_ + area.y + y, picture.reach_ + area.x),
               planes[y]);
  }
  Responses responses;
  for (int i = 0; i < kFilters; ++i) {
    responses[i] = planes(cv::Rect(0, i * area.height, area.width, area.height));
  }
  return responses;
}

Matrix gabor_filter(int side, float sigma, float wavelength, float radians, float aspect) {
  Matrix filter(1, side * side);
  Matrix envelope(1, side * side);
  for (int i = 0; i <= filter.cols / 2; ++i) {
    const cv::Point2f at = cv::Point(i % side - side / 2, i / side - side / 2);
    const float across = at.x * std::cos(radians) + at.y * std::sin(radians);
    const float along = aspect * (at.y * std::cos(radians) - at.x * std::sin(radians));
    const int opposite = filter.cols - 1 - i;
    envelope(i) = envelope(opposite) =
        std::exp(-(across * across + along * along) / (2 * sigma * sigma));
    filter(i) = filter(opposite) =
        envelope(i) * std::cos(2 * std::numbers::pi_v<float> * across / wavelength);
  }
  filter -= envelope * (cv::sum(filter)[0] / cv::sum(envelope)[0]);
  filter /= cv::norm(filter);
  // Vector and scalar arithmetic may round differently, and FilterBank wants exact symmetry.
  for (int i = 0; i < filter.cols / 2; ++i) filter(filter.cols - 1 - i) = filter(i);
  return filter;
}

}  // namespace agelens
