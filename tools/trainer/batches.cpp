#include "batches.hpp"

namespace agelens::trainer {

Batch draw_batch(const Task& task, Split split, int size, uint64_t seed, torch::Device device) {
  const Design design = task.design();
  const cv::Size side(design.side, design.side);
  const cv::Size grid = design.packing.blocks(side);
  const auto memory = torch::TensorOptions().pinned_memory(device.is_cuda());
  const torch::Tensor packed = torch::empty(
      {size, grid.height, grid.width, design.packing.channels()}, memory.dtype(torch::kUInt8));
  const torch::Tensor targets = torch::zeros({size, design.targets}, memory);
  cv::Mat patch(side, CV_8U);
  for (int64_t i = 0; i < size; ++i) {
    task.draw(
        {split, seed * 4096 + i}, patch,
        {targets.data_ptr<float>() + i * design.targets, static_cast<size_t>(design.targets)});
    design.packing.pack(patch, side, packed.data_ptr<uint8_t>() + i * packed.stride(0));
  }
  return {packed.to(device, /*non_blocking=*/true), targets.to(device, /*non_blocking=*/true)};
}

Batches::Batches(const Task& task, int size, uint64_t seed, torch::Device device, int threads)
    : order_([=, &task]() mutable {
        return std::async(std::launch::async, draw_batch, std::cref(task), Split::kTrain, size,
                          seed++, device);
      }) {
  for (int i = 0; i < threads; ++i) ordered_.push_back(order_());
}

Batch Batches::next() {
  Batch batch = ordered_.front().get();
  ordered_.pop_front();
  ordered_.push_back(order_());
  return batch;
}

}  // namespace agelens::trainer
