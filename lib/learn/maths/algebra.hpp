#pragma once

#include <span>
#include <vector>

#include "recipe/stored.hpp"

// Eigen factorises. The large products go to oneDNN, which picks its instructions at run time.
namespace agelens {

/// a * b
Matrix product(const Matrix& a, const Matrix& b);
/// a * b': the dot product of each row of `a` with each of `b`.
Matrix dot_products(const Matrix& a, const Matrix& b);
/// Adds a' * b to `sum`.
void add_moments(const Matrix& a, const Matrix& b, Matrix& sum);
/// Adds a' * a to the lower triangle of `sum`.
void add_scatter(const Matrix& a, Matrix& sum);

/// The lower L for which L * L' is the symmetric matrix, of which only the lower triangle is read,
/// plus `ridge` on its diagonal. The ridge grows if rounding left the sum indefinite.
Matrix cholesky(const Matrix& symmetric, float ridge);
Matrix inverse_of_lower(const Matrix& lower);
/// Solves (symmetric + ridge) * x = right, for every column from one factorisation.
Matrix solve(const Matrix& symmetric, float ridge, const Matrix& right);

struct Components {
  Matrix axes;                   ///< Orthonormal rows.
  std::vector<float> variances;  ///< Falling.
};

/// Up to `count` principal components of centred rows, by subspace iteration.
Components principal_components(const Matrix& centred, int count);

/// The orthonormal rows that are nearest to those given.
Matrix orthonormalised(const Matrix& rows);

Matrix column_means(const Matrix& rows);
void subtract_row(Matrix& rows, const Matrix& row);
Matrix rows_at(const Matrix& matrix, std::span<const int> indices);

}  // namespace agelens
