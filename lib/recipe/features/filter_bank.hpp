#pragma once

#include <array>

#include "recipe/stored.hpp"

namespace agelens {

/// A picture as floats about zero, with its edges repeated outwards.
class Bordered {
 public:
  Bordered(const cv::Mat& grey, int reach);

 private:
  friend class FilterBank;
  Matrix pixels_;
  int reach_;
};

/// Eight square filters of one odd size, correlated with a picture in one pass: each pixel is
/// loaded once for all eight, and half the products are saved, since each filter must be the same
/// when turned half round.
class FilterBank {
 public:
  static constexpr int kFilters = 8;
  using Responses = std::array<Matrix, kFilters>;

  /// A row for each filter, which holds its rows one after another.
  explicit FilterBank(const Matrix& filters);

  [[nodiscard]] int reach() const { return side_ / 2; }

  /// `area` lies within the picture, whose border is at least reach().
  [[nodiscard]] Responses apply(const Bordered& picture, cv::Rect area) const;

 private:
  int side_;
  Matrix taps_;  ///< A row for each place in the first half of the filters.
};

/// The real part of a Gabor filter as one row, with no response to flat grey and unit energy.
/// `aspect` is sigma across the stripes over sigma along them.
Matrix gabor_filter(int side, float sigma, float wavelength, float radians, float aspect);

}  // namespace agelens
