#include "optimiser.hpp"

#include "torch_network.hpp"

namespace agelens::trainer {
namespace {

using torch::Tensor;

/// The nearest matrix whose singular values are all about one, by Newton-Schulz steps.
Tensor orthogonalised(const Tensor& matrix) {
  Tensor x = (matrix / (matrix.norm() + 1e-7)).to(working_type());
  for (int i = 0; i < 5; ++i) {
    const Tensor gram = x.mm(x.t());
    x = torch::addmm(x, torch::addmm(gram, gram, gram, -4.775, 2.0315), x, 3.4445);
  }
  return x.to(torch::kFloat);
}

}  // namespace

Optimiser::Optimiser(std::vector<Tensor> parameters) : parameters_(std::move(parameters)) {
  for (const Tensor& parameter : parameters_) {
    means_.push_back(torch::zeros_like(parameter));
    squares_.push_back(torch::zeros_like(parameter));
  }
}

void Optimiser::step(int number, double rate, double decay) {
  const torch::NoGradGuard no_gradients;
  for (size_t i = 0; i < parameters_.size(); ++i) {
    Tensor& parameter = parameters_[i];
    if (!parameter.grad().defined()) continue;
    const Tensor gradient = parameter.grad();
    means_[i].lerp_(gradient, 0.08);
    if (parameter.dim() == 4) parameter *= 1 - rate * decay;
    if (parameter.dim() == 4 && i + 2 < parameters_.size()) {
      const Tensor ahead = gradient.lerp(means_[i], 0.92).flatten(1);
      parameter.add_(orthogonalised(ahead).view_as(parameter),
                     -0.2 * rate * std::sqrt(ahead.size(1)));
    } else {
      squares_[i].lerp_(gradient.square(), 0.01);
      const Tensor spread = (squares_[i] / (1 - std::pow(0.99, number + 1))).sqrt() + 1e-8;
      parameter.addcdiv_(means_[i], spread, -rate);
    }
    parameter.mutable_grad().reset();
  }
}

std::vector<Tensor> Optimiser::state() const {
  std::vector<Tensor> tensors = means_;
  tensors.insert(tensors.end(), squares_.begin(), squares_.end());
  return tensors;
}

}  // namespace agelens::trainer
