#include "learn/calibrate.hpp"

#include <algorithm>
#include <vector>

namespace agelens {

std::array<float, 2> fit_widening(std::span<const AgeReading> readings,
                                  std::span<const float> ages) {
  const auto fit = [&](auto bound) {
    if (readings.empty()) return 1.0F;
    std::vector<float> needed;
    for (size_t i = 0; i < readings.size(); ++i) {
      const float spread = (readings[i].*bound)() - readings[i].years();
      needed.push_back(spread == 0 ? 0 : (ages[i] - readings[i].years()) / spread);
    }
    const auto cut = needed.begin() + std::ssize(needed) * 19 / 20;
    std::ranges::nth_element(needed, cut);
    return std::clamp(*cut, 0.25F, 8.0F);
  };
  return {fit(&AgeReading::low), fit(&AgeReading::high)};
}

}  // namespace agelens
