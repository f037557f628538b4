#pragma once

#include <span>

#include "recipe/kernel_machine.hpp"

namespace agelens {

/// How a machine's outputs become an age. Model files hold these numbers.
enum class Rule : uint8_t {
  kValue,    ///< The one output is the age.
  kCount,    ///< Each output asks "older than this class?"; the yeses count up to the class.
  kHighest,  ///< An output for each class.
  kVotes,    ///< An output for each pair of classes, positive for the younger.
  kDag,      ///< The same outputs; the youngest and oldest classes left meet until one remains.
  kTree,     ///< kTreeKernels outputs for each of tree_nodes().
};

inline constexpr int kTreeKernels = 3;

/// The classes of each node below the root of a tree that halves them: a node, then all under it,
/// then its sibling.
std::vector<cv::Range> tree_nodes(int classes);

/// The class that the outputs choose, by any rule but kValue.
int decide(Rule rule, std::span<const float> outputs, int classes);

struct Predictor {
  KernelMachine machine;
  Rule rule = Rule::kValue;
  std::vector<float> ages;  ///< Of each class, rising.
  /// If not negative, two last outputs ask whether the face is young enough and old enough for the
  /// classes, and this age stands for a "no" from either.
  float outside = -1;

  /// Whether it answers with one of a few age groups.
  [[nodiscard]] bool classifies() const { return rule > Rule::kCount; }
  [[nodiscard]] float predict(const float* input) const;

  void store(Arrays& arrays, const std::string& prefix) const;
  static Predictor from(const Stored& stored, int inputs);
};

}  // namespace agelens
