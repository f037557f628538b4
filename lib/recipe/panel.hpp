#pragma once

#include <optional>

#include "focus/focus_model.hpp"
#include "recipe/calibration.hpp"
#include "recipe/predictor.hpp"
#include "recipe/reducer.hpp"
#include "recipe/settings.hpp"

namespace agelens {

enum class Fusion : uint8_t { kSum, kMin, kMax };

float fuse(Fusion fusion, std::array<float, 2> ages);

/// A recipe's [blur] table.
struct BlurPlan {
  bool aware = false;
  Fusion fusion = Fusion::kSum;

  static BlurPlan of(const Settings& recipe);
  [[nodiscard]] int experts() const { return aware ? 3 : 1; }
};

/// The age estimator for one degree of blur.
struct Expert {
  Reducer reducer;
  Predictor predictor;
};

/// All that a recipe learns from labelled faces. A blur-aware panel has three experts, from blurred
/// to focused, and asks two of them about a face in an overlapped group. Any other has one.
struct Panel {
  BlurPlan blur;
  FocusModel focus;
  std::vector<Expert> experts;
  std::vector<Calibration> calibrations;  ///< One for each expert.

  /// The experts for a face of that focus power: twice the same, or two neighbours.
  [[nodiscard]] std::array<int, 2> experts_for(float power) const;
  [[nodiscard]] std::array<float, 2> ask(const float* features, float power) const;
  /// Faces in overlapped groups share the middle calibration.
  static int calibration_for(std::array<int, 2> asked) {
    return asked[0] == asked[1] ? asked[0] : 1;
  }
  [[nodiscard]] AgeReading read(float answer, float power) const;
  [[nodiscard]] bool classifies() const { return experts.front().predictor.classifies(); }

  void store(ModelFile& file) const;
  static Panel from(const ModelFile& file, const BlurPlan& blur, int features);
};

}  // namespace agelens
