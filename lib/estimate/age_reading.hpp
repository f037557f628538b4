#pragma once

#include <array>
#include <span>

namespace agelens {

inline constexpr float kOldest = 100;

/// A belief about one person's age: its quantiles at 5%, 10%, ... 95%, in rising order.
struct AgeReading {
  static constexpr int kQuantiles = 19;
  std::array<float, kQuantiles> quantiles{};

  static constexpr float level(int index) {
    return static_cast<float>(index + 1) / (kQuantiles + 1);
  }

  /// From the probabilities of the ages 0, 1, 2, ...
  static AgeReading of_distribution(std::span<const float> probabilities);

  [[nodiscard]] float years() const { return quantiles[kQuantiles / 2]; }
  [[nodiscard]] float low() const { return quantiles.front(); }
  [[nodiscard]] float high() const { return quantiles.back(); }
  [[nodiscard]] float probability_under(float limit) const;

  /// The same median, with each side's spread multiplied.
  [[nodiscard]] AgeReading widened(float below, float above) const;
};

}  // namespace agelens
