#pragma once

#include "learn/data/faces.hpp"
#include "learn/fit/fit_focus.hpp"
#include "recipe/describer.hpp"

namespace agelens {

/// One way of seeing a photo.
struct View {
  float sigma = 0;  ///< Of the blur, in 64ths of the eye distance.
  bool mirrored = false;

  bool operator==(const View&) const = default;
};

/// The features and focus of each face in each view. They depend on no label and on no other face,
/// so all folds share them. Rows are kept as far as kBudget allows, and otherwise made again.
class FeatureTable {
 public:
  static constexpr size_t kBudget = size_t{2} << 30;

  /// Borrows the describer and the faces.
  FeatureTable(const Describer& describer, std::span<const LabelledFace> faces,
               std::vector<View> views);

  [[nodiscard]] std::span<const LabelledFace> faces() const { return faces_; }
  [[nodiscard]] const std::vector<cv::Range>& blocks() const { return blocks_; }

  /// The rows of those faces in those views, face by face. Computes what is new.
  std::vector<int> prepare(std::span<const int> faces, std::span<const View> views,
                           const Watcher& watcher = {});

  // These take prepared rows.
  [[nodiscard]] Matrix features(std::span<const int> rows) const;
  [[nodiscard]] float power(int row) const { return powers_[row]; }
  [[nodiscard]] float age(int row) const { return faces_[row / views_.size()].label.age; }

  std::vector<FocusSweep> sweeps(std::span<const int> faces);

  /// Turns each block that has more columns than the table has rows onto as many axes as rows.
  /// Distances stay as they were, so results do too unless columns are scaled one by one; but what
  /// is then fitted cannot read other faces.
  void compact();

 private:
  float compute(int row, float* out) const;

  const Describer& describer_;
  std::span<const LabelledFace> faces_;
  std::vector<View> views_;
  std::vector<cv::Range> blocks_;
  std::vector<Matrix> kept_;
  size_t kept_bytes_ = 0;
  std::vector<float> powers_;  ///< Negative until prepared.
  std::vector<std::optional<FocusSweep>> sweeps_;
};

}  // namespace agelens
