#pragma once

#include "torch_network.hpp"

namespace agelens::trainer {

struct Judgement {
  torch::Tensor loss;
  /// For people to read: the box error, the landmark error, or the age error in years.
  torch::Tensor error;
};

Judgement judge(Loss loss, const TorchNetwork& network, const torch::Tensor& output,
                const torch::Tensor& target);

}  // namespace agelens::trainer
