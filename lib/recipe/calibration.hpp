#pragma once

#include "estimate/age_reading.hpp"
#include "recipe/stored.hpp"

namespace agelens {

/// What a predictor's answers turned out to mean, on people that it had not learnt from.
struct Calibration {
  /// A row for each of some rising answers: the answer, then the quantiles of the true ages.
  Matrix knots;

  /// Between knots the quantiles are interpolated; beyond them they move with the answer.
  [[nodiscard]] AgeReading read(float answer) const;

  static Calibration from(const Stored& stored) {
    return {stored.get("knots", CV_32F, -1, 1 + AgeReading::kQuantiles)};
  }
};

}  // namespace agelens
