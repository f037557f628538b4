#pragma once

#include "estimate/estimator.hpp"
#include "nn/runner.hpp"

namespace agelens {

/// A network that gives a distribution over ages from a five-point aligned crop.
class NetworkModel : public AgeModel {
 public:
  static constexpr int kAges = 91;
  /// The prefix of a second network, which reads a track's mirrored frames. Two networks err
  /// differently, so their mean is better than one's. Both read a still and its mirror image.
  static constexpr const char* kMirror = "mirror/";

  /// The prefixes of the file's one or two networks.
  static std::vector<std::string> networks_of(const ModelFile& file);

  /// Besides the network, `info` holds `side`, the crop's, and `widen`, the two factors that
  /// calibrate the interval below and above the median.
  explicit NetworkModel(const ModelFile& file);

  [[nodiscard]] std::unique_ptr<AgeEstimator> estimator() const override;

 private:
  class Estimator;
  std::vector<std::shared_ptr<const nn::Engine>> engines_;
  int side_;
  std::array<float, 2> widen_;
};

}  // namespace agelens
