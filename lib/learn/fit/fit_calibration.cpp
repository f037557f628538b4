#include "learn/fit/fit_calibration.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace agelens {
namespace {

constexpr size_t kFewestNeighbours = 60;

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
  for (const cv::Point2d& point : near)
    moved.push_back(static_cast<float>(point.y - slope * point.x));
  std::ranges::sort(moved);
  return moved;
}

}  // namespace

float quantile_of(std::span<const float> sorted, float level) {
  const auto count = static_cast<float>(sorted.size());
  const float place = level * (count + 1) - 1;
  const float width = sorted.back() - sorted.front();
  if (place <= 0) return sorted.front() + place * width;
  if (place >= count - 1) return sorted.back() + (place - count + 1) * width;
  const auto below = static_cast<size_t>(place);
  return std::lerp(sorted[below], sorted[below + 1], place - static_cast<float>(below));
}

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
  return calibration;
}

}  // namespace agelens
