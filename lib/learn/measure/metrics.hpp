#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "estimate/age_reading.hpp"
#include "record/record.hpp"

namespace agelens {

/// One face at one blur, read by a model that has not learnt from it.
struct Outcome {
  int face = -1;
  float truth = 0;
  float sigma = 0;
  AgeReading reading;
  float answer = 0;              ///< The predictor's own, before calibration: what papers report.
  std::array<float, 2> asked{};  ///< The two answers that were fused.
  std::optional<BlurGroup> blur;
};

struct Errors {
  static constexpr int kLevels = 16;

  int count = 0;
  double mae = 0;
  double bias = 0;
  double mae_uncalibrated = 0;
  double coverage = 0;  ///< Of the interval as records give it.
  double width = 0;
  /// The share within 0, 1, 2, ... years, after rounding to whole years.
  std::array<double, kLevels> cumulative{};
};

using OutcomeFilter = std::function<bool(const Outcome&)>;

Errors errors_of(std::span<const Outcome> outcomes, const OutcomeFilter& counts = nullptr);

/// Counts: a row for each true class, a column for each answer.
using Confusion = std::vector<std::vector<int>>;

/// Of the predictor's answers, in groups that start at `starts`, the first of which is 0.
Confusion age_confusion(std::span<const Outcome> outcomes, std::span<const float> starts);

/// The share on the diagonal.
double accuracy(const Confusion& confusion);

}  // namespace agelens
