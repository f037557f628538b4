#pragma once

#include <torch/types.h>

#include <deque>
#include <future>

#include "task.hpp"

namespace agelens::trainer {

struct Batch {
  torch::Tensor packed;
  torch::Tensor targets;
};

/// The seed alone decides the batch, so a resumed run sees what an unbroken one would.
Batch draw_batch(const Task& task, Split split, int size, uint64_t seed, torch::Device device);

/// The training batches of one seed after another, drawn ahead on other threads.
class Batches {
 public:
  Batches(const Task& task, int size, uint64_t seed, torch::Device device, int threads);

  Batch next();

 private:
  std::function<std::future<Batch>()> order_;
  std::deque<std::future<Batch>> ordered_;
};

}  // namespace agelens::trainer
