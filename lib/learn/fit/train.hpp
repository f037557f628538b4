#pragma once

#include "learn/fit/recipe.hpp"

namespace agelens {

inline constexpr int kFewestFaces = 10;

struct Trained {
  Panel panel;
  std::vector<Tuning> tunings;  ///< What each expert's search chose.
  /// The mean error on the held-out folds, in all training views. The same folds chose the tunings
  /// and calibrated, so it flatters a little.
  float checked_error = 0;
};

/// Fits the recipe on those faces of the table and on nothing else: blur groups, normalisation,
/// components, parameters, predictors and intervals. Throws Error if they are too few.
Trained train(const Recipe& recipe, FeatureTable& table, std::span<const int> faces,
              const Watcher& watcher = {});

Trained train(const Recipe& recipe, std::span<const LabelledFace> faces,
              const Watcher& watcher = {});

}  // namespace agelens
