#pragma once

#include "estimate/estimator.hpp"
#include "nn/runner.hpp"

namespace agelens {

/// A network that gives a distribution over ages from a five-point aligned crop.
class NetworkModel : public AgeModel {
 public:
  static constexpr int kAges = 91;

  /// Besides the network, `info` holds `side`, the crop's, and `widen`, the two factors that
  /// calibrate the interval below and above the median.
  explicit NetworkModel(const ModelFile& file);

  [[nodiscard]] std::unique_ptr<AgeEstimator> estimator() const override;

 private:
  class Estimator;
  std::shared_ptr<const nn::Engine> engine_;
  int side_;
  std::array<float, 2> widen_;
};

}  // namespace agelens
