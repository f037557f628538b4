#pragma once

#include <vector>

#include "recipe/features/extractor.hpp"
#include "recipe/region.hpp"

namespace agelens {

/// A recipe's face region and features: from a face to one row of values.
class Describer {
 public:
  static constexpr int kMaxSize = 100'000;

  /// Throws Error.
  Describer(const Settings& recipe, Parts& parts);

  [[nodiscard]] int size() const { return blocks_.back().end; }
  /// The columns that each [[features]] table fills.
  [[nodiscard]] const std::vector<cv::Range>& blocks() const { return blocks_; }

  /// Fits the face's shape, if the recipe needs one and the face has none.
  void complete(FaceView& face) const;
  /// Writes size() values. Thread-safe.
  void describe(FaceView face, float* out) const;

 private:
  Region region_;
  std::shared_ptr<const ShapeModel> shape_model_;
  std::vector<Extractor> extractors_;
  std::vector<cv::Range> blocks_;
};

}  // namespace agelens
