#include "learn/fit/fit_reducer.hpp"

#include <numeric>
#include <opencv2/core.hpp>

#include "learn/maths/algebra.hpp"

namespace agelens {
namespace {

constexpr int kMostComponents = 2000;

struct Spread {
  std::vector<float> variance;
  std::vector<float> range;
};

Spread spread_of(const Matrix& centred) {
  Spread spread{std::vector<float>(centred.cols), std::vector<float>(centred.cols)};
  std::vector<float> least(centred.cols);
  const float each = 1.0F / static_cast<float>(centred.rows);
  for (int y = 0; y < centred.rows; ++y) {
    const float* row = centred[y];
    for (size_t x = 0; x < least.size(); ++x) {
      spread.variance[x] += each * row[x] * row[x];
      spread.range[x] = std::max(spread.range[x], row[x]);
      least[x] = std::min(least[x], row[x]);
    }
  }
  for (size_t x = 0; x < least.size(); ++x) spread.range[x] -= least[x];
  return spread;
}

/// Sets the gain of one block's columns, and returns the variance that they then have in all.
float scale_block(ReductionPlan::Scale scale, const Spread& spread, cv::Range block, float* gain) {
  // A column that hardly varies in training must not explode on the first face where it does.
  const float floor = 1e-12F + 0.01F *
                                   std::reduce(spread.variance.begin() + block.start,
                                               spread.variance.begin() + block.end) /
                                   static_cast<float>(block.size());
  float total = 1e-12F;
  for (int x = block.start; x < block.end; ++x) {
    const float unit = scale == ReductionPlan::Scale::kZScore ? spread.variance[x]
                                                              : spread.range[x] * spread.range[x];
    gain[x] = scale == ReductionPlan::Scale::kNone ? 1 : 1 / std::sqrt(unit + floor);
    total += gain[x] * gain[x] * spread.variance[x];
  }
  return total;
}

}  // namespace

ReductionPlan ReductionPlan::of(const Settings& recipe) {
  const Settings settings = recipe.table("reduction");
  ReductionPlan plan{static_cast<Scale>(settings.choice("scale", {"none", "z-score", "range"})),
                     settings.whole("components", 0, 0, kMostComponents)};
  for (const Settings& block : recipe.tables("features")) {
    plan.blocks.push_back({block.whole("components", 0, 0, kMostComponents),
                           block.number("weight", 1, 0.001F, 1000)});
    if (plan.components > 0 && plan.blocks.back().components > 0) {
      block.refuse("components", "cannot be set along with 'reduction.components'");
    }
  }
  return plan;
}

Reducer fit_reducer(const ReductionPlan& plan, std::span<const cv::Range> blocks, Matrix features) {
  Reducer reducer{column_means(features), Matrix(1, features.cols)};
  subtract_row(features, reducer.mean);
  const Spread spread = spread_of(features);
  float weights = 0;
  for (const auto& block : plan.blocks) weights += block.weight;
  for (size_t i = 0; i < blocks.size(); ++i) {
    const float variance = scale_block(plan.scale, spread, blocks[i], reducer.gain[0]);
    reducer.gain.colRange(blocks[i]) *= std::sqrt(plan.blocks[i].weight / weights / variance);
  }
  for (int y = 0; y < features.rows; ++y) {
    cv::multiply(features.row(y), reducer.gain, features.row(y));
  }

  const auto project = [&](cv::Range columns, int count, float share) {
    Reducer::Projection& projection = reducer.projections.emplace_back();
    projection.columns = columns;
    if (count == 0) return;
    const Components found = principal_components(features.colRange(columns), count);
    const float kept = std::reduce(found.variances.begin(), found.variances.end(), 1e-12F);
    reducer.gain.colRange(columns) *= std::sqrt(share / kept);
    projection.basis = Packed::of(found.axes);
  };
  if (plan.components > 0) {
    project({0, features.cols}, plan.components, 1);
  } else {
    for (size_t i = 0; i < blocks.size(); ++i) {
      project(blocks[i], plan.blocks[i].components, plan.blocks[i].weight / weights);
    }
  }
  return reducer;
}

Matrix reduce_rows(const Reducer& reducer, Matrix features) {
  for (int y = 0; y < features.rows; ++y) reducer.normalise(features[y]);
  std::vector<cv::Mat> parts;
  for (const auto& [columns, basis] : reducer.projections) {
    const Matrix part = features.colRange(columns);
    parts.push_back(basis.values.empty() ? part : dot_products(part, basis.unpacked()));
  }
  Matrix reduced;
  cv::hconcat(parts, reduced);
  return reduced;
}

}  // namespace agelens
