#pragma once

#include <vector>

#include "recipe/packed.hpp"

namespace agelens {

/// Normalises features and keeps their principal components.
struct Reducer {
  struct Projection {
    cv::Range columns;
    Packed basis;  ///< A row for each component. If empty, the columns pass as they are.

    [[nodiscard]] int size() const {
      return basis.values.empty() ? columns.size() : basis.values.rows;
    }
  };

  Matrix mean;
  Matrix gain;
  std::vector<Projection> projections;

  [[nodiscard]] int size() const;

  /// Turns one row of features into (features - mean) * gain.
  void normalise(float* features) const;
  [[nodiscard]] std::vector<float> apply(const float* features) const;

  void store(Arrays& arrays, const std::string& prefix) const;
  static Reducer from(const Stored& stored, int features);
};

}  // namespace agelens
