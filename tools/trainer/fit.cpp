#include "fit.hpp"

#include <ATen/Parallel.h>
#include <torch/serialize.h>

#include <chrono>
#include <cstdio>
#include <sstream>

#include "base/atomic_file.hpp"
#include "base/error.hpp"
#include "batches.hpp"
#include "losses.hpp"
#include "optimiser.hpp"

namespace agelens::trainer {
namespace {

using torch::Tensor;

void restore(const std::filesystem::path& checkpoint, const std::vector<Tensor>& state) {
  const torch::NoGradGuard no_gradients;
  std::vector<Tensor> saved;
  torch::load(saved, checkpoint.string(), torch::kCPU);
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

/// Finished networks that see each batch too.
class Teachers {
 public:
  Teachers(Design design, const std::vector<nn::Network>& networks, const Tensor& typical) {
    for (const nn::Network& network : networks) {
      design.wirings.clear();
      for (const nn::Layer& layer : network.layers) design.wirings.push_back(layer.wiring);
      networks_.emplace_back(design, typical.device()).adopt(network, typical);
    }
  }

  Tensor teach(const Batch& batch) {
    const torch::NoGradGuard no_gradients;
    std::vector<Tensor> outputs;
    for (TorchNetwork& network : networks_)
      outputs.push_back(network.forward(batch.packed).back().flatten(1));
    return outputs.empty() ? Tensor() : torch::stack(outputs);
  }

 private:
  std::deque<TorchNetwork> networks_;
};

}  // namespace

nn::Network fit(const Task& task, const Design& design, const Schedule& schedule) {
  using Clock = std::chrono::steady_clock;
  at::set_num_threads(schedule.threads);
  torch::manual_seed(schedule.seed);
  const torch::Device device(schedule.device);
  TorchNetwork network(design, device);
  Optimiser optimiser(network.parameters());
  const Tensor done = torch::zeros({}, torch::kInt);
  std::vector<Tensor> state = optimiser.state();
  std::ranges::copy(network.parameters(), std::back_inserter(state));
  std::ranges::copy(network.buffers(), std::back_inserter(state));
  state.push_back(done);
  const Tensor typical = draw_batch(task, Split::kTrain, 1024, 0, device).packed;
  if (std::filesystem::exists(schedule.checkpoint)) {
    restore(schedule.checkpoint, state);
  } else if (schedule.start) {
    network.adopt(*schedule.start, typical);
  }

  Teachers teachers(design, schedule.teachers, typical);
  const auto judged = [&](const Batch& batch, const Tensor& taught) {
    return judge(design.loss, network, network.forward(batch.packed).back(), batch.targets, taught);
  };
  const Batch held_out = draw_batch(task, Split::kHeldOut, 2048, 0, device);
  const uint64_t first = (schedule.seed << 32) + schedule.seen + done.item<int>() + 1;
  Batches batches(task, schedule.batch, first, device, schedule.threads);
  Clock::time_point since = Clock::now();
  for (int step = done.item<int>(); step < schedule.steps; ++step) {
    network.train();
    const Batch batch = batches.next();
    const Tensor loss = judged(batch, teachers.teach(batch)).loss;
    loss.backward();
    optimiser.step(step, rate_at(step, schedule), schedule.decay);

    const double seconds = std::chrono::duration<double>(Clock::now() - since).count();
    if (seconds < 60 && step + 1 < schedule.steps) continue;
    const torch::NoGradGuard no_gradients;
    network.eval();
    const Judgement check = judged(held_out, {});
    std::printf("step %d/%d: loss %.4f; held out: loss %.4f, error %.4f; %.0f samples a second\n",
                step + 1, schedule.steps, loss.item<double>(), check.loss.item<double>(),
                check.error.item<double>(),
                (step + 1 - done.item<int>()) * schedule.batch / seconds);
    done.fill_(step + 1);
    store(schedule.checkpoint, state);
    since = Clock::now();
  }
  return network.quantised(typical);
}

}  // namespace agelens::trainer
