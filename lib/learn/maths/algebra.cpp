#include "learn/maths/algebra.hpp"

#include <dnnl.h>

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <opencv2/core.hpp>

#include "base/error.hpp"

namespace agelens {
namespace {

using Rows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr int kBlock = 128;

Eigen::Map<Rows, 0, Eigen::OuterStride<>> view(const Matrix& matrix) {
  return {reinterpret_cast<float*>(matrix.data), matrix.rows, matrix.cols,
          Eigen::OuterStride<>(static_cast<Eigen::Index>(matrix.step1()))};
}

/// out = gain * a * b + keep * out, each factor transposed if its letter is 'T'.
void multiply(char turn_a, const Matrix& a, char turn_b, const Matrix& b, Matrix out, float gain,
              float keep) {
  const auto stride = [](const Matrix& matrix) { return static_cast<dnnl_dim_t>(matrix.step1()); };
  const int inner = turn_a == 'T' ? a.rows : a.cols;
  CV_Assert(inner == (turn_b == 'T' ? b.cols : b.rows));
  if (dnnl_sgemm(turn_a, turn_b, out.rows, out.cols, inner, gain, a[0], stride(a), b[0], stride(b),
                 keep, out[0], stride(out)) != dnnl_success) {
    throw Error("a matrix product failed; memory may have run out");
  }
}

/// In place, a block of columns at a time, so that nearly all the work is in products.
bool factorise(Matrix& matrix) {
  for (int first = 0; first < matrix.rows; first += kBlock) {
    const cv::Range block(first, std::min(first + kBlock, matrix.rows));
    const cv::Range rest(block.end, matrix.rows);
    if (first > 0) {
      const cv::Range done(0, first);
      const cv::Range from_here(first, matrix.rows);
      multiply('N', matrix(from_here, done), 'T', matrix(block, done), matrix(from_here, block), -1,
               1);
    }
    const Matrix corner = matrix(block, block);
    const Eigen::LLT<Rows> factors(view(corner));
    if (factors.info() != Eigen::Success) return false;
    view(corner) = Rows(factors.matrixL());
    if (rest.empty()) break;
    dot_products(matrix(rest, block), inverse_of_lower(corner)).copyTo(matrix(rest, block));
    matrix(block, rest) = 0;
  }
  return true;
}

/// Rows with the same span that are orthonormal as far as their rank allows.
Matrix whitened(const Matrix& rows) {
  return product(inverse_of_lower(cholesky(dot_products(rows, rows), 0)), rows);
}

/// The eigenvectors of rows * rows'.
Components eigenvectors_of_gram(const Matrix& rows) {
  const Matrix gram = dot_products(rows, rows);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(view(gram).cast<double>());
  Components found{Matrix(gram.size()), {}};
  view(found.axes) = solver.eigenvectors().transpose().colwise().reverse().cast<float>();
  for (const double value : solver.eigenvalues().reverse()) {
    found.variances.push_back(static_cast<float>(std::max(value, 1e-20)));
  }
  return found;
}

}  // namespace

Matrix product(const Matrix& a, const Matrix& b) {
  Matrix out(a.rows, b.cols);
  multiply('N', a, 'N', b, out, 1, 0);
  return out;
}

Matrix dot_products(const Matrix& a, const Matrix& b) {
  Matrix out(a.rows, b.rows);
  multiply('N', a, 'T', b, out, 1, 0);
  return out;
}

void add_moments(const Matrix& a, const Matrix& b, Matrix& sum) {
  multiply('T', a, 'N', b, sum, 1, 1);
}

void add_scatter(const Matrix& a, Matrix& sum) {
  for (int first = 0; first < a.cols; first += 4 * kBlock) {
    const cv::Range block(first, std::min(first + 4 * kBlock, a.cols));
    Matrix strip = sum(block, {0, block.end});
    add_moments(a.colRange(block), a.colRange(0, block.end), strip);
  }
}

Matrix cholesky(const Matrix& symmetric, float ridge) {
  float least = 1e-6F * static_cast<float>(cv::mean(symmetric.diag())[0]) + 1e-20F;
  for (int attempt = 0; attempt < 10; ++attempt, least = 8 * std::max(least, ridge)) {
    Matrix lower = symmetric.clone();
    for (int i = 0; i < lower.rows; ++i) lower(i, i) += std::max(ridge, least);
    if (factorise(lower)) return lower;
  }
  throw Error("the training equations have no solution");
}

Matrix inverse_of_lower(const Matrix& lower) {
  Matrix inverse = Matrix::eye(lower.size());
  view(lower).triangularView<Eigen::Lower>().solveInPlace(view(inverse));
  return inverse;
}

Matrix solve(const Matrix& symmetric, float ridge, const Matrix& right) {
  const Matrix lower = cholesky(symmetric, ridge);
  Matrix x = right.clone();
  view(lower).triangularView<Eigen::Lower>().solveInPlace(view(x));
  view(lower).transpose().triangularView<Eigen::Upper>().solveInPlace(view(x));
  return x;
}

Components principal_components(const Matrix& centred, int count) {
  constexpr int kIterations = 2;
  const int spanned = std::min({count + count / 4 + 10, centred.rows, centred.cols});
  Matrix mix(spanned, centred.rows);
  cv::RNG(1).fill(mix, cv::RNG::UNIFORM, -1, 1);
  for (int i = 0; i < kIterations; ++i) {
    mix = whitened(dot_products(whitened(product(mix, centred)), centred));
  }
  const Matrix sketch = product(mix, centred);
  Components found = eigenvectors_of_gram(sketch);
  int kept = std::min(count, spanned);
  while (kept > 1 && found.variances[kept - 1] < 1e-5F * found.variances[0]) --kept;
  found.axes = product(found.axes.rowRange(0, kept), sketch);
  found.variances.resize(kept);
  for (int i = 0; i < kept; ++i) {
    found.axes.row(i) /= std::sqrt(found.variances[i]);
    found.variances[i] /= static_cast<float>(centred.rows);
  }
  return found;
}

Matrix orthonormalised(const Matrix& rows) {
  const Components found = eigenvectors_of_gram(rows);
  Matrix turned = product(found.axes, rows);
  for (int i = 0; i < turned.rows; ++i) turned.row(i) /= std::sqrt(found.variances[i]);
  return product(found.axes.t(), turned);
}

Matrix column_means(const Matrix& rows) {
  return product(Matrix(1, rows.rows, 1.0F / static_cast<float>(rows.rows)), rows);
}

void subtract_row(Matrix& rows, const Matrix& row) {
  view(rows).rowwise() -= view(row).row(0);
}

Matrix rows_at(const Matrix& matrix, std::span<const int> indices) {
  Matrix chosen(static_cast<int>(indices.size()), matrix.cols);
  for (int i = 0; i < chosen.rows; ++i) std::copy_n(matrix[indices[i]], matrix.cols, chosen[i]);
  return chosen;
}

}  // namespace agelens
