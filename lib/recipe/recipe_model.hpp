#pragma once

#include "estimate/estimator.hpp"
#include "recipe/describer.hpp"
#include "recipe/panel.hpp"

namespace agelens {

/// The newest recipe that this release reads, in TOML files and within models.
inline constexpr int kRecipeVersion = 1;

/// Throws Error if the recipe is of a later release.
void check_version(const Settings& recipe);

/// An age model made of a face region, features, a predictor and blur groups.
class RecipeModel : public AgeModel {
 public:
  /// `info.recipe` holds the recipe, with every default filled in.
  explicit RecipeModel(const ModelFile& file);

  [[nodiscard]] std::unique_ptr<AgeEstimator> estimator() const override;

  /// The predictor's own answer, before calibration. Thread-safe.
  [[nodiscard]] float answer(FaceView face, float power, Effort effort) const;
  [[nodiscard]] const Panel& panel() const { return panel_; }

 private:
  RecipeModel(const ModelFile& file, const Settings& recipe, Parts parts);

  Describer describer_;
  Panel panel_;
};

}  // namespace agelens
