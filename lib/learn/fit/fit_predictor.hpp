#pragma once

#include <functional>

#include "recipe/predictor.hpp"
#include "recipe/settings.hpp"

namespace agelens {

struct Tuning {
  float gamma = 1;
  float cost = 1;

  bool operator==(const Tuning&) const = default;
};

/// A recipe's [predictor] table.
struct PredictorPlan {
  /// What cross-validation chooses from.
  std::vector<float> gammas = {1};
  std::vector<float> costs = {1};
  /// The ages at which a classifier's right answer changes; empty for any other predictor.
  std::vector<float> edges;
  std::function<Predictor(const Matrix& inputs, std::span<const float> ages, Tuning)> fit;

  /// Throws Error.
  static PredictorPlan of(const Settings& recipe);
};

/// The group that holds the age: -1 below the first edge, and edges.size() - 1 from the last.
int group_of(float age, std::span<const float> edges);

}  // namespace agelens
