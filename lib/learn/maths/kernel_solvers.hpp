#pragma once

#include <memory>
#include <span>

#include "recipe/kernel_machine.hpp"

struct svm_node;

namespace agelens {

/// Rounded as a model stores its centres, so that what is solved is what is shipped.
Matrix as_stored(const Matrix& inputs);

/// The kernel of each row of `a` with each of `b`.
Matrix kernel_matrix(const Kernel& kernel, const Matrix& a, const Matrix& b);

/// Weights on centres, and a bias, for each of some outputs.
struct Solution {
  Matrix weights;
  std::vector<float> biases;

  void append(const Solution& more);
};

/// Kernel ridge regression on each column of `targets`, all from one factorisation.
Solution solve_ridge(const Matrix& kernels, const Matrix& targets, float cost);

/// LIBSVM on a kernel matrix that was computed beforehand, which is many times faster than its own
/// sparse products. Takes 16 bytes for each entry.
class SvmSolver {
 public:
  explicit SvmSolver(const Matrix& kernels);
  ~SvmSolver();
  SvmSolver(const SvmSolver&) = delete;
  SvmSolver& operator=(const SvmSolver&) = delete;

  /// Errors within `margin` cost nothing.
  [[nodiscard]] Solution regress(std::span<const float> targets, float cost, float margin) const;
  /// Each side is 1, -1, or 0 for a row to leave out. With a `balance` of 1 both sides weigh the
  /// same; with 0, every row does.
  [[nodiscard]] Solution classify(std::span<const float> sides, float cost, float balance) const;

 private:
  int size_;
  std::unique_ptr<svm_node[]> nodes_;
};

// With more rows than `most_centres`, these two approximate, in time that grows as the rows do.

/// Past the limit it is the Nystrom method: every row is fitted, on a random few as centres.
KernelMachine fit_ridge(const Matrix& inputs, const Matrix& targets, const Kernel& kernel,
                        float cost, int most_centres);

/// Past the limit, LIBSVM fits random parts, and their mean is projected onto a random few centres.
KernelMachine fit_svr(const Matrix& inputs, std::span<const float> targets, const Kernel& kernel,
                      float cost, float margin, int most_centres);

}  // namespace agelens
