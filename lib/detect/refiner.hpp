#pragma once

#include <filesystem>

#include "detect/detection.hpp"
#include "image/crop.hpp"
#include "nn/runner.hpp"

namespace agelens {

/// A kind of refiner, and the crop that it sees.
struct Framing {
  const char* kind;
  int side;
  float face;  ///< The size that the guessed face has in the crop, and the unit of the outputs.

  [[nodiscard]] Placement around(const cv::Rect2f& guess, float radians = 0) const {
    return Placement::around(centre_of(guess), {side, side}, size_of(guess) / face, radians);
  }
};

/// Cheap enough to follow every face and to try every proposal.
inline constexpr Framing kRefiner{"refiner", 48, 30};
/// Three times the cost. It sees the neck and shoulders too, and has the last word.
inline constexpr Framing kVerifier{"verifier", 80, 36};

/// A network that looks at one place: is it a face, and where exactly are its box and landmarks?
class Refiner {
 public:
  /// A logit; the centre's offset; the logarithms of width and height; the landmarks' offsets.
  static constexpr int kOutputs = 15;

  Refiner(const std::filesystem::path& model, const Framing& framing);

  /// The face near `guess`, which may be off by a quarter of its size, and leans by about
  /// `radians`.
  Detection refine(const Luma& frame, const cv::Rect2f& guess, float radians = 0,
                   bool mirrored = false);

 private:
  Framing framing_;
  nn::Runner runner_;
  cv::Mat patch_;
};

/// Restores the left-first order of landmarks that were found in a mirror image.
inline void swap_sides(Landmarks& landmarks) {
  std::swap(landmarks[0], landmarks[1]);
  std::swap(landmarks[3], landmarks[4]);
}

}  // namespace agelens
