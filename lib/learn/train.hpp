#pragma once

#include "learn/recipe.hpp"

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

/// Deals the faces into folds so that each person's fall in one. `people` has a number for each
/// face.
std::vector<int> deal_folds(std::span<const int> people, int folds, uint64_t seed = 1);

/// The faces outside a fold, and those in it.
struct Split {
  std::vector<int> learnt;
  std::vector<int> held;

  /// Faces are given as `names` of their places in `fold_of`, or else as those places.
  Split(std::span<const int> fold_of, int fold, std::span<const int> names = {}) {
    for (int i = 0; i < std::ssize(fold_of); ++i) {
      (fold_of[i] == fold ? held : learnt).push_back(names.empty() ? i : names[i]);
    }
  }
};

}  // namespace agelens
