#include "smooth/smoother.hpp"

#include <algorithm>
#include <cmath>

namespace agelens {
namespace {

constexpr size_t kHistory = 32;
/// Old readings slowly give way, so that a long track is not ruled by its first minute.
constexpr float kFading = 0.99F;
/// Once a track is this many seconds old, its published age only creeps towards the belief's
/// median: each reading may move it by `kCreep` years for every reading so far.
constexpr float kSettling = 0.75F;
constexpr float kCreep = 0.05F;
/// It stops this many years short, since the median itself wanders as much.
constexpr float kNoise = 0.75F;
/// But it trails the median by at most this share of the interval's width.
constexpr float kSlack = 0.5F;

/// How narrow an interval is for its age. They grow with age, until the end of life narrows them.
float sureness_of(const AgeReading& reading) {
  const float usual = std::min(reading.years() + 40, 145 - reading.years());
  return usual / (reading.high() - reading.low() + 1);
}

/// An estimator knows best how much it saw, so a sure reading counts far more.
float weight_of(const AgeReading& reading, float quality) {
  return (quality * quality + 1e-4F) * std::pow(sureness_of(reading), 4.0F);
}

}  // namespace

void Smoother::add(const AgeReading& reading, float quality, float seconds) {
  const auto years_of = [](const Entry& entry) { return entry.reading.years(); };
  float so_far = 0;
  for (Entry& entry : history_) so_far += entry.weight *= kFading;
  // However sure it is, one reading does not overrule several.
  const float own = weight_of(reading, quality);
  if (history_.size() == kHistory)
    history_.erase(std::ranges::min_element(history_, {}, &Entry::weight));
  history_.insert(std::ranges::upper_bound(history_, reading.years(), {}, years_of),
                  {reading, samples_ < 2 ? own : std::min(own, so_far)});
  latest_ = reading;

  float rest = 0;
  for (const Entry& entry : history_) rest += entry.weight / 2;
  const auto middle = std::find_if(history_.begin(), history_.end() - 1,
                                   [&](const Entry& entry) { return (rest -= entry.weight) <= 0; });
  const float usual = 1 + (middle->reading.high() - middle->reading.low()) / 2.5F;

  // Readings far from the weighted median count for less.
  AgeReading mean;
  float total = 0;
  for (const Entry& entry : history_) {
    const float off = (entry.reading.years() - middle->reading.years()) / usual;
    const float weight = entry.weight / (1 + off * off);
    total += weight;
    for (int i = 0; i < AgeReading::kQuantiles; ++i)
      mean.quantiles[i] += weight * entry.reading.quantiles[i];
  }
  for (float& quantile : mean.quantiles) quantile /= total;

  ++samples_;
  if (seconds <= kSettling) years_ = mean.years();
  const float wanted = std::clamp(years_, mean.years() - kNoise, mean.years() + kNoise);
  const float reach = kCreep * static_cast<float>(samples_);
  years_ += std::clamp(wanted - years_, -reach, reach);
  const float slack = kSlack * (mean.high() - mean.low());
  years_ = std::clamp(years_, mean.years() - slack, mean.years() + slack);
  belief_ = mean;
}

}  // namespace agelens
