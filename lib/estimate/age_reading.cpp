#include "estimate/age_reading.hpp"

#include <algorithm>
#include <cmath>

namespace agelens {

AgeReading AgeReading::of_distribution(std::span<const float> probabilities) {
  AgeReading reading;
  size_t age = 0;
  float below = 0;
  for (int i = 0; i < kQuantiles; ++i) {
    while (age + 1 < probabilities.size() && below + probabilities[age] < level(i)) {
      below += probabilities[age++];
    }
    const float within = std::min(1.0F, (level(i) - below) / std::max(probabilities[age], 1e-9F));
    reading.quantiles[i] = std::clamp(static_cast<float>(age) - 0.5F + within, 0.0F, kOldest);
  }
  return reading;
}

float AgeReading::probability_under(float limit) const {
  // Ages are whole years, so "under 18" ends half-way between 17 and 18.
  const float edge = limit - 0.5F;
  // Beyond the outer quantiles, the tails fall as they did between 15% and 5%.
  const auto tail = [](float distance, float last_gap) {
    return level(0) * std::pow(3.0F, -distance / std::max(last_gap, 0.5F));
  };
  if (edge <= low()) return tail(low() - edge, quantiles[2] - low());
  if (edge >= high()) return 1 - tail(edge - high(), high() - quantiles[kQuantiles - 3]);
  const auto* above = std::ranges::upper_bound(quantiles, edge);
  const float part = (edge - above[-1]) / (above[0] - above[-1]);
  return level(static_cast<int>(above - quantiles.begin()) - 1) + part * level(0);
}

AgeReading AgeReading::widened(float below, float above) const {
  AgeReading wider = *this;
  for (float& quantile : wider.quantiles) {
    const float offset = quantile - years();
    quantile = std::clamp(years() + offset * (offset < 0 ? below : above), 0.0F, kOldest);
  }
  return wider;
}

}  // namespace agelens
