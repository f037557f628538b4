#pragma once

#include <vector>

#include "estimate/age_reading.hpp"

namespace agelens {

/// Combines one track's readings.
///
/// It averages quantiles rather than multiplying distributions: frames of one person share that
/// person's error, so the interval settles at the width of the best frames and not at zero.
class Smoother {
 public:
  /// `seconds` have passed since the first reading.
  void add(const AgeReading& reading, float quality, float seconds);

  [[nodiscard]] int samples() const { return samples_; }
  /// These three need a sample.
  /// The median of the belief, or, once the track has settled, a value that creeps towards it.
  [[nodiscard]] float years() const { return years_; }
  [[nodiscard]] const AgeReading& belief() const { return belief_; }
  [[nodiscard]] const AgeReading& latest() const { return latest_; }

 private:
  struct Entry {
    AgeReading reading;
    float weight;
  };
  std::vector<Entry> history_;  ///< By rising age; bounded.
  AgeReading belief_;
  AgeReading latest_;
  float years_ = 0;
  int samples_ = 0;
};

}  // namespace agelens
