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
  /// Written every minute. A run that finds it goes on from there.
  std::filesystem::path checkpoint;
  /// Replaces the random weights of a new run.
  std::optional<nn::Network> start;
  /// How many samples made `start`. The run draws others.
  int64_t seen = 0;
};

/// Trains the task's network and quantises it.
nn::Network fit(const Task& task, const Schedule& schedule);

}  // namespace agelens::trainer
