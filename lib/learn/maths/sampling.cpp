#include "learn/maths/sampling.hpp"

#include <cmath>
#include <numeric>
#include <opencv2/core.hpp>

namespace agelens {

std::vector<int> indices(size_t count) {
  std::vector<int> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

std::vector<int> shuffled(size_t count, int most, uint64_t seed) {
  std::vector<int> order = indices(count);
  const auto size = static_cast<int>(count);
  cv::RNG random(seed * 0x9E3779B97F4A7C15);
  for (int i = 0; i < size; ++i) std::swap(order[i], order[random.uniform(i, size)]);
  order.resize(std::min(size, most));
  return order;
}

float quantile_of(std::span<const float> sorted, float level) {
  const auto count = static_cast<float>(sorted.size());
  const float place = level * (count + 1) - 1;
  const float width = sorted.back() - sorted.front();
  if (place <= 0) return sorted.front() + place * width;
  if (place >= count - 1) return sorted.back() + (place - count + 1) * width;
  const auto below = static_cast<size_t>(place);
  return std::lerp(sorted[below], sorted[below + 1], place - static_cast<float>(below));
}

}  // namespace agelens
