#include "recipe/calibration.hpp"

#include <algorithm>
#include <cmath>

namespace agelens {

AgeReading Calibration::read(float answer) const {
  int upper = 0;
  while (upper + 1 < knots.rows && knots(upper, 0) < answer) ++upper;
  const float* above = knots[upper];
  const float* below = knots[std::max(upper - 1, 0)];
  const float within = std::fmin(std::fmax(answer, below[0]), above[0]);
  const float part = above[0] > below[0] ? (within - below[0]) / (above[0] - below[0]) : 0;
  AgeReading reading;
  float least = 0;
  for (int i = 0; i < AgeReading::kQuantiles; ++i) {
    const float age = std::lerp(below[i + 1], above[i + 1], part) + answer - within;
    least = reading.quantiles[i] = std::fmin(std::fmax(age, least), kOldest);  // NaN gives `least`.
  }
  return reading;
}

}  // namespace agelens
