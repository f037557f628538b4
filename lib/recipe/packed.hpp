#pragma once

#include "recipe/stored.hpp"

namespace agelens {

/// A matrix in 8 bits, with a scale for each row: a quarter of the bytes to ship and to read.
struct Packed {
  cv::Mat_<int8_t> values;
  Matrix scales;  ///< One row.

  static Packed of(const Matrix& matrix);
  [[nodiscard]] Matrix unpacked() const;

  /// out[row] = that row · vector
  void multiply(const float* vector, float* out) const;

  void store(Arrays& arrays, const std::string& prefix) const;
  static Packed from(const Stored& stored, int rows, int columns);
};

float dot(const float* a, const float* b, int count);

}  // namespace agelens
