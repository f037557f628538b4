#pragma once

#include "torch_network.hpp"

namespace agelens::trainer {

struct Judgement {
  torch::Tensor loss;
  /// For people to read: the box error, the landmark error, or the age error in years.
  torch::Tensor error;
};

/// `taught` holds each teacher's output for each sample, or is undefined. A finder has no teacher.
Judgement judge(Loss loss, const TorchNetwork& network, const torch::Tensor& output,
                const torch::Tensor& target, const torch::Tensor& taught);

}  // namespace agelens::trainer
