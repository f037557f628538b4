#pragma once

#include <climits>
#include <cstdint>
#include <span>
#include <vector>

namespace agelens {

/// 0 to count - 1.
std::vector<int> indices(size_t count);

/// The same in an order that the seed alone decides, cut off after `most`.
std::vector<int> shuffled(size_t count, int most = INT_MAX, uint64_t seed = 1);

template <class Items>
auto items_at(const Items& items, std::span<const int> places) {
  std::vector<typename Items::value_type> chosen;
  chosen.reserve(places.size());
  for (const int index : places) chosen.push_back(items[index]);
  return chosen;
}

/// Up to `most` of the items, in such an order.
template <class Items>
auto sample_of(const Items& items, int most) {
  return items_at(items, shuffled(items.size(), most));
}

/// The value below which a further sample falls with that probability. Past the ends of a small
/// sample it extrapolates.
float quantile_of(std::span<const float> sorted, float level);

}  // namespace agelens
