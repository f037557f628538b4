#pragma once

#include <torch/nn/module.h>
#include <torch/nn/modules/batchnorm.h>
#include <torch/nn/modules/conv.h>

#include "task.hpp"

namespace agelens::trainer {

/// bfloat16 where the CPU multiplies it, which trains faster; otherwise float.
torch::ScalarType working_type();

/// A design as a trainable network: every layer but the last has batch normalisation.
class TorchNetwork : public torch::nn::Module {
 public:
  explicit TorchNetwork(Design design);

  /// From packed pictures (batch, rows, columns, channels) to every layer's output.
  std::vector<torch::Tensor> forward(const torch::Tensor& packed);

  /// Takes over a quantised network of the same design. The pictures set the normalisation.
  void adopt(const nn::Network& network, const torch::Tensor& packed);

  /// Folds the normalisation into the weights and rounds them. The pictures set the layers' ranges.
  nn::Network quantised(const torch::Tensor& packed);

  /// Each source's shift of the age logits, which absorbs its own mix of ages and ways of
  /// labelling.
  torch::Tensor source_shifts;

 private:
  Design design_;
  std::vector<torch::nn::Conv2d> convolutions_;
  std::vector<torch::nn::BatchNorm2d> normalisations_;
};

}  // namespace agelens::trainer
