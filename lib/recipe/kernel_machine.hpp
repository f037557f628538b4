#pragma once

#include <span>
#include <vector>

#include "recipe/packed.hpp"

namespace agelens {

struct Kernel {
  /// As LIBSVM defines them, with coef0 1 for the polynomials and -1 for the sigmoid. Model files
  /// hold these numbers.
  enum class Kind : uint8_t { kLinear, kRbf, kQuadratic, kCubic, kSigmoid };
  Kind kind = Kind::kRbf;
  float gamma = 1;

  /// Turns one input's dot products with others into kernel values, given their squared lengths.
  void apply(std::span<float> dots, float own_square, const float* squares) const;

  bool operator==(const Kernel&) const = default;
};

std::vector<float> squared_lengths(const Matrix& rows);

/// Outputs that are weighted sums of kernels on one set of centres: SVRs, SVMs, ridge and ELMs.
class KernelMachine {
 public:
  KernelMachine() = default;
  /// Each output has a kernel, a row of `weights` and a bias. Unused centres are dropped.
  KernelMachine(const Matrix& centres, std::vector<Kernel> kernels, const Matrix& weights,
                std::vector<float> biases);

  [[nodiscard]] int outputs() const { return weights_.rows; }
  [[nodiscard]] std::vector<float> evaluate(const float* input) const;

  void store(Arrays& arrays, const std::string& prefix) const;
  static KernelMachine from(const Stored& stored, int inputs);

 private:
  Packed centres_;
  std::vector<float> squares_;
  std::vector<Kernel> kernels_;
  Matrix weights_;
  std::vector<float> biases_;
};

}  // namespace agelens
