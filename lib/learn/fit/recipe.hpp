#pragma once

#include "learn/fit/feature_table.hpp"
#include "learn/fit/fit_predictor.hpp"
#include "learn/fit/fit_reducer.hpp"
#include "recipe/panel.hpp"

namespace agelens {

/// A recipe's [training] table.
struct TrainingPlan {
  std::vector<View> views;  ///< In which each photo is learnt.
  int folds = 0;
  /// Folds are held out in turn until this many faces have been, or all.
  int checked = 0;
};

/// A recipe, checked and ready to train.
struct Recipe {
  static constexpr size_t kMaxBytes = 16384;

  /// `recipe` is a shipped name or the path of a TOML file. `changes` is more TOML, whose values
  /// replace the file's, as do its tables that name a kind. Throws Error naming the file and the
  /// line or key.
  static Recipe load(const std::string& recipe, const std::string& changes = "");
  /// Throws Error.
  static Recipe parse(const std::string& toml, const std::string& changes = "");

  /// The bytes of the model file, with what was learnt.
  [[nodiscard]] std::string model_bytes(const Panel& panel) const;

  Settings settings;
  Parts parts;
  Describer describer;
  ReductionPlan reduction;
  PredictorPlan predictor;
  BlurPlan blur;
  TrainingPlan training;

 private:
  explicit Recipe(const Settings& recipe);
};

}  // namespace agelens
