#pragma once

#include <filesystem>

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
};

/// Trains the task's network and quantises it.
nn::Network fit(const Task& task, const Schedule& schedule);

}  // namespace agelens::trainer
