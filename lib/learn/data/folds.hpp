#pragma once

#include <span>
#include <vector>

#include "learn/data/faces.hpp"

namespace agelens {

enum class Protocol : uint8_t {
  kRandomFolds,  ///< One person's photos may fall on both sides.
  kPersonFolds,
  kLeaveOnePersonOut,
};

/// Marks a face that is only ever learnt from.
inline constexpr int kNeverTested = -1;

/// Numbers the people from 0. A photo with no person is one of its own.
std::vector<int> number_people(std::span<const LabelledFace> faces);

/// Deals the faces into folds so that each person's fall in one. `people` has a number for each
/// face.
std::vector<int> deal_folds(std::span<const int> people, int folds, uint64_t seed = 1);

/// The fold of each face. Throws Error if there are too few faces or people.
std::vector<int> folds_for(Protocol protocol, std::span<const LabelledFace> faces, int folds,
                           uint64_t seed = 1);

/// The faces outside a fold, and those in it.
struct Split {
  std::vector<int> learnt;
  std::vector<int> held;

  /// Faces are given as `names` of their places in `fold_of`, or else as those places.
  Split(std::span<const int> fold_of, int fold, std::span<const int> names = {});
};

}  // namespace agelens
