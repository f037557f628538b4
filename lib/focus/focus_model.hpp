#pragma once

#include <array>
#include <memory>
#include <string>

#include "image/luma.hpp"
#include "record/record.hpp"

namespace agelens {

/// The main paper's focus score, and the thresholds between its blur groups.
struct FocusModel {
  float half_power = 0;               ///< The paper's c: the power that scores 50.
  std::array<float, 4> thresholds{};  ///< Rising.

  /// `model` is a shipped name or the path of a `.focus.agm` file. Throws Error.
  static std::shared_ptr<const FocusModel> load(const std::string& model = "default");

  /// Thread-safe.
  [[nodiscard]] Focus measure(const Luma& frame, const Landmarks& landmarks) const;
};

}  // namespace agelens
