#include "recipe/kernel_machine.hpp"

#include <algorithm>
#include <opencv2/core.hpp>
#include <opencv2/core/hal/hal.hpp>

#include "base/error.hpp"

namespace agelens {

void Kernel::apply(std::span<float> dots, float own_square, const float* squares) const {
  const auto exponentiate = [&] {
    cv::hal::exp32f(dots.data(), dots.data(), static_cast<int>(dots.size()));
  };
  const float scale = gamma;
  switch (kind) {
    case Kind::kLinear:
      return;
    case Kind::kRbf:
      // The floor keeps far pairs from giving denormal numbers, which are slow.
      for (size_t i = 0; i < dots.size(); ++i) {
        dots[i] = std::max(-25.0F, scale * (2 * dots[i] - own_square - squares[i]));
      }
      return exponentiate();
    case Kind::kQuadratic:
    case Kind::kCubic:
      for (float& value : dots) {
        const float base = scale * value + 1;
        value = base * base * (kind == Kind::kCubic ? base : 1);
      }
      return;
    case Kind::kSigmoid:
      for (float& value : dots) value = std::clamp(2 * (scale * value - 1), -25.0F, 25.0F);
      exponentiate();
      for (float& value : dots) value = (value - 1) / (value + 1);
  }
}

std::vector<float> squared_lengths(const Matrix& rows) {
  std::vector<float> squares(rows.rows);
  for (int y = 0; y < rows.rows; ++y) squares[y] = dot(rows[y], rows[y], rows.cols);
  return squares;
}

KernelMachine::KernelMachine(const Matrix& centres, std::vector<Kernel> kernels,
                             const Matrix& weights, std::vector<float> biases)
    : kernels_(std::move(kernels)), biases_(std::move(biases)) {
  const Matrix by_centre = weights.t();
  Matrix used;
  Matrix used_weights;
  for (int i = 0; i < centres.rows; ++i) {
    if (i > 0 && cv::countNonZero(by_centre.row(i)) == 0) continue;
    used.push_back(centres.row(i));
    used_weights.push_back(by_centre.row(i));
  }
  centres_ = Packed::of(used);
  squares_ = squared_lengths(centres_.unpacked());
  weights_ = used_weights.t();
}

std::vector<float> KernelMachine::evaluate(const float* input) const {
  std::vector<float> dots(weights_.cols);
  centres_.multiply(input, dots.data());
  const float square = dot(input, input, centres_.values.cols);
  std::vector<float> sums = biases_;
  std::vector<float> values;
  for (int i = 0; i < outputs(); ++i) {
    if (i == 0 || kernels_[i] != kernels_[i - 1]) {
      values = dots;
      kernels_[i].apply(values, square, squares_.data());
    }
    sums[i] += dot(weights_[i], values.data(), weights_.cols);
  }
  return sums;
}

void KernelMachine::store(Arrays& arrays, const std::string& prefix) const {
  centres_.store(arrays, prefix + "centres/");
  arrays[prefix + "weights"] = weights_;
  Matrix terms(outputs(), 3);
  for (int i = 0; i < outputs(); ++i) {
    terms(i, 0) = static_cast<float>(kernels_[i].kind);
    terms(i, 1) = kernels_[i].gamma;
    terms(i, 2) = biases_[i];
  }
  arrays[prefix + "kernels"] = terms;
}

KernelMachine KernelMachine::from(const Stored& stored, int inputs) {
  KernelMachine machine;
  machine.centres_ = Packed::from(stored.under("centres"), -1, inputs);
  machine.squares_ = squared_lengths(machine.centres_.unpacked());
  machine.weights_ = stored.get("weights", CV_32F, -1, machine.centres_.values.rows);
  const Matrix terms = stored.get("kernels", CV_32F, machine.outputs(), 3);
  for (int i = 0; i < terms.rows; ++i) {
    if (terms(i, 0) < 0 || terms(i, 0) > static_cast<float>(Kernel::Kind::kSigmoid)) {
      throw Error("it has a kernel that is unknown");
    }
    machine.kernels_.push_back({static_cast<Kernel::Kind>(cvRound(terms(i, 0))), terms(i, 1)});
    machine.biases_.push_back(terms(i, 2));
  }
  return machine;
}

}  // namespace agelens
