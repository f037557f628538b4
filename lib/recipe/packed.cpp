#include "recipe/packed.hpp"

#include <opencv2/core.hpp>

#include "base/simd.hpp"

namespace agelens {
namespace {

/// Four rows at once share each load of the vector and keep four sums in flight.
AGELENS_VECTORISED void multiply_rows(const int8_t* values, int rows, int columns,
                                      const float* vector, float* out) {
  for (int first = 0; first < rows; first += 4) {
    const auto row = [&](int i) { return std::min(first + i, rows - 1); };
    const int8_t* a = values + static_cast<ptrdiff_t>(row(0)) * columns;
    const int8_t* b = values + static_cast<ptrdiff_t>(row(1)) * columns;
    const int8_t* c = values + static_cast<ptrdiff_t>(row(2)) * columns;
    const int8_t* d = values + static_cast<ptrdiff_t>(row(3)) * columns;
    float sum_a = 0;
    float sum_b = 0;
    float sum_c = 0;
    float sum_d = 0;
#pragma omp simd reduction(+ : sum_a, sum_b, sum_c, sum_d)
    for (int i = 0; i < columns; ++i) {
      sum_a += static_cast<float>(a[i]) * vector[i];
      sum_b += static_cast<float>(b[i]) * vector[i];
      sum_c += static_cast<float>(c[i]) * vector[i];
      sum_d += static_cast<float>(d[i]) * vector[i];
    }
    out[row(0)] = sum_a;
    out[row(1)] = sum_b;
    out[row(2)] = sum_c;
    out[row(3)] = sum_d;
  }
}

AGELENS_VECTORISED float sum_of_products(const float* a, const float* b, int count) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

}  // namespace

float dot(const float* a, const float* b, int count) {
  return sum_of_products(a, b, count);
}

Packed Packed::of(const Matrix& matrix) {
  Packed packed{cv::Mat_<int8_t>(matrix.size()), Matrix(1, matrix.rows)};
  for (int y = 0; y < matrix.rows; ++y) {
    const double largest = std::max(cv::norm(matrix.row(y), cv::NORM_INF), 1e-20);
    packed.scales(y) = static_cast<float>(largest / 127);
    matrix.row(y).convertTo(packed.values.row(y), CV_8S, 127 / largest);
  }
  return packed;
}

Matrix Packed::unpacked() const {
  Matrix matrix(values.size());
  for (int y = 0; y < values.rows; ++y) values.row(y).convertTo(matrix.row(y), CV_32F, scales(y));
  return matrix;
}

void Packed::multiply(const float* vector, float* out) const {
  multiply_rows(values[0], values.rows, values.cols, vector, out);
  for (int y = 0; y < values.rows; ++y) out[y] *= scales[0][y];
}

void Packed::store(Arrays& arrays, const std::string& prefix) const {
  arrays[prefix + "values"] = values;
  arrays[prefix + "scales"] = scales;
}

Packed Packed::from(const Stored& stored, int rows, int columns) {
  const cv::Mat& values = stored.get("values", CV_8S, rows, columns);
  return {values, stored.get("scales", CV_32F, 1, values.rows)};
}

}  // namespace agelens
