#pragma once

#include <vector>

#include "recipe/face_view.hpp"
#include "recipe/packed.hpp"

namespace agelens {

/// Gradient directions summed over a crop, from which the look of any point is read in one step.
class GradientSums {
 public:
  static constexpr int kDirections = 8;
  /// Four cells around each point, and a constant.
  static constexpr int kSize = kShapePoints * 4 * kDirections + 1;

  explicit GradientSums(const cv::Mat& grey);

  /// Writes kSize values. A cell is `reach` pixels wide.
  void describe(const Shape& shape, int reach, float* out) const;

 private:
  cv::Size size_;
  std::vector<std::array<int, kDirections>> sums_;
};

/// Fits FG-NET's 68 points to a face by supervised descent, and maps its skin to the mean shape.
struct ShapeModel {
  static constexpr int kSide = 112;
  /// Each stage looks more closely.
  static constexpr std::array<int, 4> kReaches = {10, 7, 5, 4};

  Shape mean;                  ///< In the crop.
  std::vector<Packed> stages;  ///< From GradientSums' values to a step for each coordinate.
  cv::Mat_<uint8_t> corners;   ///< For each texture sample, its triangle's three points,
  Matrix shares;               ///< and their weights.

  /// Where the crop of kSide pixels lies: the five-point crop, with room for the jaw.
  static Placement place(const Landmarks& landmarks);

  /// Moves `shape`, which is in the crop, by one stage.
  void step(const GradientSums& sums, size_t stage, Shape& shape) const;
  /// In frame pixels.
  [[nodiscard]] Shape fit(const Luma& frame, const Landmarks& landmarks) const;

  void store(Arrays& arrays) const;
  static ShapeModel from(const Stored& stored);
};

}  // namespace agelens
