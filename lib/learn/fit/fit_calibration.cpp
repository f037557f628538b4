#include "learn/fit/fit_calibration.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>
#include <vector>

#include "learn/maths/sampling.hpp"

namespace agelens {
namespace {

constexpr size_t kFewestNeighbours = 60;
constexpr float kYoungCovered = 0.9F;

/// The true ages of the faces whose answers are nearest to `knot`, moved along their own trend.
std::vector<float> ages_around(float knot, std::span<const float> answers,
                               std::span<const float> ages, size_t wanted) {
  std::vector<float> distances;
  for (const float answer : answers) distances.push_back(std::abs(answer - knot));
  const auto last = distances.begin() + std::min(wanted, answers.size()) - 1;
  std::ranges::nth_element(distances, last);

  std::vector<cv::Point2d> near;
  cv::Point2d mean;
  for (size_t i = 0; i < answers.size(); ++i) {
    if (std::abs(answers[i] - knot) <= *last) mean += near.emplace_back(answers[i] - knot, ages[i]);
  }
  mean /= static_cast<double>(near.size());
  // The slope is drawn towards 1, which matters only where the answers hardly differ.
  constexpr double kPull = 200;
  double together = kPull;
  double spread = kPull;
  for (const cv::Point2d& point : near) {
    together += (point.x - mean.x) * (point.y - mean.y);
    spread += (point.x - mean.x) * (point.x - mean.x);
  }
  const double slope = std::clamp(together / spread, 0.0, 2.0);
  std::vector<float> moved;
  moved.reserve(near.size());
  for (const cv::Point2d& point : near) {
    moved.push_back(static_cast<float>(point.y - slope * point.x));
  }
  std::ranges::sort(moved);
  return moved;
}

/// Of young people of any one age up to `oldest`, nine in ten get answers under this line.
struct Ceiling {
  float offset = 0;
  float slope = 1;
  float oldest = 0;

  [[nodiscard]] float at(float age) const { return offset + slope * age; }
  [[nodiscard]] float youngest_given(float answer) const {
    return std::max(0.0F, (answer - offset) / slope);
  }
};

/// Quantile regression on the minors; or, if they are few, on the youngest tenth, whose line then
/// stands for the children that the predictor has never seen.
Ceiling fit_ceiling(std::span<const float> answers, std::span<const float> ages) {
  std::vector<int> young = indices(ages.size());
  std::ranges::stable_sort(young, {}, [&](int i) { return ages[i]; });
  const size_t minors = std::ranges::count_if(ages, [](float age) { return age < kAdultAge; });
  young.resize(std::max({minors, ages.size() / 10, std::min(ages.size(), kFewestYoung)}));

  Ceiling best;
  float least = INFINITY;
  for (const float slope : {1.0F, 0.25F, 0.375F, 0.5F, 0.625F, 0.75F, 0.875F, 1.25F, 1.5F}) {
    std::vector<float> offsets;
    offsets.reserve(young.size());
    for (const int i : young) offsets.push_back(answers[i] - slope * ages[i]);
    std::ranges::sort(offsets);
    const float offset = quantile_of(offsets, kYoungCovered);
    float loss = 0;
    for (const float own : offsets) {
      loss += (own - offset) * (own > offset ? kYoungCovered : kYoungCovered - 1);
    }
    if (loss < least) {
      least = loss;
      best = {offset, slope, ages[young.back()]};
    }
  }
  return best;
}

/// Among all who get an answer such as 25, children are too few to move the lowest quantile, even
/// if most children get it. So that quantile is lowered to any age whose ceiling the answer is
/// under.
Calibration reaching_the_young(const Calibration& usual, const Ceiling& ceiling) {
  const float top = ceiling.at(ceiling.oldest);
  std::set<float> knots = {ceiling.at(0), top};
  for (int row = 0; row < usual.knots.rows; ++row) knots.insert(usual.knots(row, 0));
  Calibration wider;
  for (const float knot : knots) {
    Matrix row(1, usual.knots.cols, knot);
    std::ranges::copy(usual.read(knot).quantiles, &row(1));
    if (knot <= top) row(1) = std::min(row(1), ceiling.youngest_given(knot));
    wider.knots.push_back(row);
  }
  return wider;
}

}  // namespace

Calibration fit_calibration(std::span<const float> answers, std::span<const float> ages,
                            bool classes) {
  std::vector<float> knots(answers.begin(), answers.end());
  std::ranges::sort(knots);
  if (!classes) {
    const std::vector<float> sorted = std::exchange(knots, {});
    for (const double level : {0.005, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.995}) {
      knots.push_back(sorted[static_cast<size_t>(level * static_cast<double>(sorted.size()))]);
    }
  }
  knots.erase(std::unique(knots.begin(), knots.end()), knots.end());

  const size_t wanted =
      classes ? kFewestNeighbours / 2 : std::max(kFewestNeighbours, answers.size() / 5);
  Calibration calibration{Matrix(static_cast<int>(knots.size()), 1 + AgeReading::kQuantiles)};
  for (int row = 0; row < calibration.knots.rows; ++row) {
    const std::vector<float> near = ages_around(knots[row], answers, ages, wanted);
    calibration.knots(row, 0) = knots[row];
    for (int i = 0; i < AgeReading::kQuantiles; ++i) {
      calibration.knots(row, 1 + i) = quantile_of(near, AgeReading::level(i));
    }
  }
  return reaching_the_young(calibration, fit_ceiling(answers, ages));
}

}  // namespace agelens
