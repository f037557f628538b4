#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>

#include "nn/network.hpp"

namespace agelens::nn {

/// A network with its weights laid out for this CPU. Streams share one; it is thread-safe.
class Engine {
 public:
  explicit Engine(Network network);
  ~Engine();
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  [[nodiscard]] const Network& network() const { return network_; }

 private:
  friend class Runner;
  struct Weights;
  Network network_;
  std::unique_ptr<Weights> weights_;
};

/// One stream's working memory for an engine. It computes on the calling thread alone, which may
/// change between calls, and allocates only when it meets a new size.
class Runner {
 public:
  explicit Runner(std::shared_ptr<const Engine> engine);
  ~Runner();
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  /// Generates the code for a size, which takes milliseconds, ahead of its first run.
  void prepare(cv::Size size);

  /// Runs on an 8-bit picture, padded with grey to `size`. The result has a float channel for each
  /// output, and is valid until the next call.
  cv::Mat run(const cv::Mat& picture, cv::Size size);
  cv::Mat run(const cv::Mat& picture) { return run(picture, picture.size()); }

  /// The bytes that an inner layer gave in the last run.
  [[nodiscard]] cv::Mat activations(int layer) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace agelens::nn
