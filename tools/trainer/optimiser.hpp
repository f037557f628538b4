#pragma once

#include <torch/types.h>

#include <vector>

namespace agelens::trainer {

/// Muon (Jordan et al., 2024) for the inner layers' weights, and Adam for all else.
class Optimiser {
 public:
  /// The last layer's weights and biases come last.
  explicit Optimiser(std::vector<torch::Tensor> parameters);

  /// Follows the parameters' gradients, and clears them.
  void step(int number, double rate, double decay);

  [[nodiscard]] std::vector<torch::Tensor> state() const;

 private:
  std::vector<torch::Tensor> parameters_;
  std::vector<torch::Tensor> means_;
  std::vector<torch::Tensor> squares_;
};

}  // namespace agelens::trainer
