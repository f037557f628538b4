#pragma once

#include <filesystem>

#include "detect/detection.hpp"
#include "image/crop.hpp"
#include "nn/runner.hpp"

namespace agelens {

/// The network that looks at one place: is it a face, and where exactly are its box and landmarks?
class Refiner {
 public:
  static constexpr int kSide = 48;
  /// The size that the guessed face has in the crop, and the unit of the outputs.
  static constexpr float kFace = 30;
  /// A logit; the centre's offset; the logarithms of width and height; the landmarks' offsets.
  static constexpr int kOutputs = 15;

  explicit Refiner(const std::filesystem::path& model);

  static Placement placement(const cv::Rect2f& guess) {
    return Placement::around(centre_of(guess), {kSide, kSide}, size_of(guess) / kFace);
  }

  /// The face near `guess`, which may be off by a quarter of its size.
  Detection refine(const Luma& frame, const cv::Rect2f& guess, bool mirrored = false);

  /// The normalised crop that the last call saw.
  [[nodiscard]] const cv::Mat& patch() const { return patch_; }

 private:
  nn::Runner runner_;
  cv::Mat patch_ = cv::Mat(kSide, kSide, CV_8U);
};

/// Restores the left-first order of landmarks that were found in a mirror image.
inline void swap_sides(Landmarks& landmarks) {
  std::swap(landmarks[0], landmarks[1]);
  std::swap(landmarks[3], landmarks[4]);
}

}  // namespace agelens
