#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <string>
#include <vector>

#include "rig/process.hpp"

// Long runs against simulated cameras and a broker on loopback. They measure time, so they are not
// among the tests. Each returns whether its requirements held.

namespace agelens::testing {

struct TrialOptions {
  double minutes = 0;
  int cameras = 0;
  int reconnections = 10000;
  int seed = 1;
  std::string clip;
};

/// Kills and stalls the cameras and the broker at random.
bool soak(const TrialOptions& options);
/// Many 640x360 cameras: frames shed, memory, CPU, and how late alerts are.
bool load(const TrialOptions& options);
/// Restarts the server of many cameras again and again.
bool churn(const TrialOptions& options);

/// Prints requirements as they are judged.
class Verdicts {
 public:
  void require(bool held, const std::string& finding) {
    fmt::print("{}  {}\n", held ? "ok    " : "FAILED", finding);
    std::fflush(stdout);
    passed_ = passed_ && held;
  }
  [[nodiscard]] bool passed() const { return passed_; }

 private:
  bool passed_ = true;
};

/// A process's memory, threads and descriptors over time.
class Footprint {
 public:
  void sample(const Process& process);
  [[nodiscard]] std::string latest() const;
  /// Compares the second fifth of the samples, after warming up, with the last.
  void require_flat(Verdicts& verdicts) const;

 private:
  std::vector<double> megabytes_;
  std::vector<double> threads_;
  std::vector<double> descriptors_;
};

double median(std::vector<double> values);

}  // namespace agelens::testing
