#pragma once

#include <functional>
#include <span>

#include "recipe/reducer.hpp"

namespace agelens {

/// Eigenfaces, and the signatures of some people among them.
struct FaceSpace {
  struct Point {
    Matrix signature;
    float residual;  ///< The distance from face space.
  };
  struct Match {
    int person = -1;  ///< Negative if no one was compared.
    float distance = 0;
  };

  Reducer eigenfaces;
  Matrix metric;  ///< From the eigenfaces' weights to signatures.
  /// If positive, faces are compared by their angle, in which the residual counts this much.
  /// Otherwise they are compared by their distance.
  float residual_weight = 0;
  Matrix signatures;
  std::vector<int> owners;  ///< The person of each signature.

  /// `people` numbers each row of `features`, whose `blocks` weigh the same. If `plain`, it keeps
  /// each person's mean and measures Euclidean distances, as the paper does. Otherwise it keeps
  /// every photo, and discounts the ways in which one person's photos vary.
  static FaceSpace fit(const Matrix& features, std::span<const cv::Range> blocks,
                       std::span<const int> people, bool plain);

  [[nodiscard]] Point project(const float* features) const;
  [[nodiscard]] Match nearest(const Point& point,
                              const std::function<bool(int person)>& allowed = nullptr) const;

  void store(ModelFile& file) const;
  /// Throws Error.
  static FaceSpace from(const ModelFile& file, int features, int people);
};

}  // namespace agelens
