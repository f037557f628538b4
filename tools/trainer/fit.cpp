#include "fit.hpp"

#include <ATen/Parallel.h>
#include <torch/serialize.h>

#include <cstdio>
#include <ctime>
#include <sstream>

#include "base/atomic_file.hpp"
#include "base/error.hpp"
#include "losses.hpp"
#include "optimiser.hpp"

namespace agelens::trainer {
namespace {

using torch::Tensor;

struct Batch {
  Tensor packed;
  Tensor targets;
};

/// The seed alone decides the batch, so a resumed run sees what an unbroken one would.
Batch draw_batch(const Task& task, Split split, int size, uint64_t seed) {
  const Design design = task.design();
  const cv::Size side(design.side, design.side);
  const cv::Size grid = design.packing.blocks(side);
  Batch batch{
      torch::empty({size, grid.height, grid.width, design.packing.channels()}, torch::kUInt8),
      torch::zeros({size, design.targets})};
  at::parallel_for(0, size, 1, [&](int64_t begin, int64_t end) {
    cv::Mat patch(side, CV_8U);
    for (int64_t i = begin; i < end; ++i) {
      task.draw({split, seed * 4096 + i}, patch,
                {batch.targets.data_ptr<float>() + i * design.targets,
                 static_cast<size_t>(design.targets)});
      design.packing.pack(patch, side,
                          batch.packed.data_ptr<uint8_t>() + i * batch.packed.stride(0));
    }
  });
  return batch;
}

void restore(const std::filesystem::path& checkpoint, const std::vector<Tensor>& state) {
  const torch::NoGradGuard no_gradients;
  std::vector<Tensor> saved;
  torch::load(saved, checkpoint.string());
  if (!std::ranges::equal(
          saved, state, [](const Tensor& a, const Tensor& b) { return a.sizes() == b.sizes(); })) {
    throw Error(checkpoint.string() + ": the checkpoint is of another network");
  }
  for (size_t i = 0; i < state.size(); ++i) state[i].copy_(saved[i]);
}

void store(const std::filesystem::path& checkpoint, const std::vector<Tensor>& state) {
  std::ostringstream bytes;
  torch::save(state, bytes);
  write_atomically(checkpoint, bytes.str());
}

/// Warms up, holds, and falls to zero over the last two thirds.
double rate_at(int step, const Schedule& schedule) {
  return schedule.rate *
         std::min({(step + 1) / 100.0, 1.0, 1.5 * (schedule.steps - step) / schedule.steps});
}

}  // namespace

nn::Network fit(const Task& task, const Schedule& schedule) {
  at::set_num_threads(schedule.threads);
  torch::manual_seed(1);
  const Design design = task.design();
  TorchNetwork network(design);
  Optimiser optimiser(network.parameters());
  const Tensor done = torch::zeros({}, torch::kInt);
  std::vector<Tensor> state = optimiser.state();
  std::ranges::copy(network.parameters(), std::back_inserter(state));
  std::ranges::copy(network.buffers(), std::back_inserter(state));
  state.push_back(done);
  const Tensor typical = draw_batch(task, Split::kTrain, 1024, 0).packed;
  if (std::filesystem::exists(schedule.checkpoint)) {
    restore(schedule.checkpoint, state);
  } else if (schedule.start) {
    network.adopt(*schedule.start, typical);
  }

  const auto judged = [&](const Batch& batch) {
    return judge(design.loss, network, network.forward(batch.packed).back(), batch.targets);
  };
  const Batch held_out = draw_batch(task, Split::kHeldOut, 2048, 0);
  std::clock_t since = std::clock();
  double losses = 0;
  int count = 0;
  for (int step = done.item<int>(); step < schedule.steps; ++step) {
    network.train();
    const uint64_t seed = schedule.seen + step + 1;
    const Tensor loss = judged(draw_batch(task, Split::kTrain, schedule.batch, seed)).loss;
    loss.backward();
    optimiser.step(step, rate_at(step, schedule), schedule.decay);
    losses += loss.item<double>();
    ++count;

    const double seconds = static_cast<double>(std::clock() - since) / CLOCKS_PER_SEC;
    if (seconds < 60 && step + 1 < schedule.steps) continue;
    const torch::NoGradGuard no_gradients;
    network.eval();
    const Judgement check = judged(held_out);
    std::printf(
        "step %d/%d: loss %.4f; held out: loss %.4f, error %.4f; %.0f samples a CPU second\n",
        step + 1, schedule.steps, losses / count, check.loss.item<double>(),
        check.error.item<double>(), count * schedule.batch / seconds);
    done.fill_(step + 1);
    store(schedule.checkpoint, state);
    since = std::clock();
    losses = count = 0;
  }
  return network.quantised(typical);
}

}  // namespace agelens::trainer
