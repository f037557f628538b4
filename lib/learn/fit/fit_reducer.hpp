#pragma once

#include <span>

#include "recipe/reducer.hpp"
#include "recipe/settings.hpp"

namespace agelens {

/// A recipe's [reduction] table, and the `components` and `weight` of each [[features]] table.
struct ReductionPlan {
  enum class Scale : uint8_t { kNone, kZScore, kRange };
  struct Block {
    int components = 0;
    float weight = 1;
  };

  Scale scale = Scale::kNone;
  int components = 0;  ///< Of all blocks together. If 0, each block has its own, or is kept whole.
  std::vector<Block> blocks;

  static ReductionPlan of(const Settings& recipe);
};

/// Each block's share of the variance follows its weight, and reduced rows have a mean squared
/// length of 1, so that one range of kernel parameters suits all features. Overwrites `features`.
Reducer fit_reducer(const ReductionPlan& plan, std::span<const cv::Range> blocks, Matrix features);

/// Reducer::apply for many rows. Overwrites `features`.
Matrix reduce_rows(const Reducer& reducer, Matrix features);

}  // namespace agelens
