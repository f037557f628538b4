#pragma once

#include <filesystem>
#include <optional>

#include "task.hpp"

namespace agelens::trainer {

struct Schedule {
  int steps = 10000;
  int batch = 128;
  double rate = 3e-3;
  double decay = 0.1;
  int threads = 1;
  std::string device = "cpu";  ///< As LibTorch names it.
  uint64_t seed = 1;
  /// Written every minute. A run that finds it goes on from there.
  std::filesystem::path checkpoint;
  /// Replaces the random weights of a new run.
  std::optional<nn::Network> start;
  /// How many samples made `start`. The run draws others.
  int64_t seen = 0;
  /// Networks whose mean answer counts for more than the label.
  std::vector<nn::Network> teachers;
};

/// Trains a network for the task and quantises it.
nn::Network fit(const Task& task, const Design& design, const Schedule& schedule);

}  // namespace agelens::trainer
