#include "learn/calibrate.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace agelens {

std::array<float, 2> fit_widening(std::span<const AgeReading> readings,
                                  std::span<const float> ages) {
  const auto fit = [&](auto bound, auto reach) {
    if (readings.empty()) return 1.0F;
    std::vector<float> needed;
    for (size_t i = 0; i < readings.size(); ++i) {
      const float spread = (readings[i].*bound)() - readings[i].years();
      needed.push_back(spread == 0 ? 0 : (reach(ages[i]) - readings[i].years()) / spread);
    }
    const auto cut = needed.begin() + std::ssize(needed) * 19 / 20;
    std::ranges::nth_element(needed, cut);
    return std::clamp(*cut, 0.25F, 8.0F);
  };
  // The bounds are published in whole years, so they need only round to take the age in.
  return {fit(&AgeReading::low, [](float age) { return std::floor(age) + 0.5F; }),
          fit(&AgeReading::high, [](float age) { return std::ceil(age) - 0.5F; })};
}

}  // namespace agelens
