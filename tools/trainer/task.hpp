#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <opencv2/core.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "nn/network.hpp"

namespace agelens {
struct Framing;
}

namespace agelens::trainer {

/// Where the data lie.
struct Sources {
  std::filesystem::path sets;    ///< The unpacked large sets: fairface/, wider-train/, ...
  std::filesystem::path shared;  ///< The folder that holds appa/ and labels/.
  /// The detector that screens backgrounds, mines false finds and aligns APPA-REAL. Empty for
  /// the very first finder and refiner.
  std::string detector;
  /// The age model that labels the faces of WIDER FACE. Without one they are left out.
  std::optional<std::string> teacher;
  float spliced = 0;  ///< The share of an age network's samples that are parts of two people.
};

enum class Loss : uint8_t { kFinder, kRefiner, kAge };
enum class Split : uint8_t { kTrain, kHeldOut };

/// A network's shape, and the size of its samples.
struct Design {
  std::string kind;
  Loss loss;
  int side;
  int targets;  ///< Floats a sample.
  nn::Packing packing;
  std::vector<nn::Wiring> wirings;
};

/// Which sample is wanted. The same ticket always gives the same sample.
struct Ticket {
  Split split;
  uint64_t number;

  [[nodiscard]] cv::RNG dice() const { return {(number + 1) * 0x9E3779B97F4A7C15}; }
  /// Dice that a sample shares with its neighbour: 0 with 1, 2 with 3, and so on.
  [[nodiscard]] cv::RNG dice_of_pair() const { return {(number / 2 + 1) * 0xD1B54A32D192ED03}; }
};

/// What one network is to learn. Knows nothing of LibTorch.
class Task {
 public:
  virtual ~Task() = default;

  [[nodiscard]] virtual Design design() const = 0;
  /// Draws one augmented sample. `target` comes zeroed.
  virtual void draw(Ticket ticket, cv::Mat& patch, std::span<float> target) const = 0;
  /// Completes the file of the quantised network.
  virtual void finish(ModelFile& /*file*/) const {}
};

std::unique_ptr<Task> make_finder_task(const Sources& sources);
std::unique_ptr<Task> make_refiner_task(const Sources& sources, const Framing& framing);
/// An open model learns from FairFace alone.
std::unique_ptr<Task> make_age_task(const Sources& sources, bool open);

/// The layouts of the targets, which the tasks write and the losses read.
namespace finder_target {
/// For each cell; then the four box values.
enum : uint8_t { kScore, kWeight, kBox, kSize = kBox + 4 };
}  // namespace finder_target
namespace refiner_target {
/// Then the four box values and the ten of the landmarks.
enum : uint8_t { kIsFace, kHasLandmarks, kBox, kLandmarks = kBox + 4, kSize = kLandmarks + 10 };
}  // namespace refiner_target
namespace age_target {
enum : uint8_t { kYoungest, kOldest, kSource, kSize };
inline constexpr int kSources = 4;
}  // namespace age_target

}  // namespace agelens::trainer
