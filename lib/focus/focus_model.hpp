#pragma once

#include <array>
#include <memory>
#include <string>

#include "image/luma.hpp"
#include "record/record.hpp"

namespace agelens {

struct ModelFile;

/// The weighted power of Kang's mask over the main paper's face region, less the noise's share,
/// over the same power at half the resolution. About 0.55 for a sharp face and 0.1 for a very
/// blurred one, whatever the exposure; 0 where there is no face to measure. Thread-safe.
float focus_power(const Luma& frame, const Landmarks& landmarks);

/// The main paper's focus score, and the thresholds between its blur groups.
struct FocusModel {
  float half_power = 0;               ///< The paper's c: the power that scores 50.
  std::array<float, 4> thresholds{};  ///< Scores, rising.

  /// `model` is a shipped name or the path of a `.focus.agm` file. Throws Error.
  static std::shared_ptr<const FocusModel> load(const std::string& model = "default");
  /// Age models with blur groups keep a focus model of their own in the same fields. Throws Error.
  static FocusModel from(const ModelFile& file);
  void store(ModelFile& file) const;

  [[nodiscard]] Focus judge(float power) const;

  /// Thread-safe.
  [[nodiscard]] Focus measure(const Luma& frame, const Landmarks& landmarks) const {
    return judge(focus_power(frame, landmarks));
  }
};

}  // namespace agelens
