#pragma once

#include <vector>

#include "recipe/stored.hpp"

namespace agelens {

/// Eight BSIF filters of one odd size. Their weights are whole numbers, so responses are exact.
class BsifFilters {
 public:
  static constexpr int kFilters = 8;
  static constexpr int kMaxWeight = 1000;

  /// A row for each filter, which holds its rows one after another. Throws Error unless the weights
  /// are whole and within kMaxWeight.
  explicit BsifFilters(const Matrix& filters);

  /// For each pixel, a bit for each filter whose response is above zero. Edges are repeated
  /// outwards.
  [[nodiscard]] cv::Mat codes(const cv::Mat& grey) const;

 private:
  int side_;
  /// Two neighbouring weights in each: for every second place in the filters, of each filter.
  std::vector<int32_t> pairs_;
};

}  // namespace agelens
