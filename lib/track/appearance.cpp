#include "track/appearance.hpp"

#include <algorithm>
#include <numeric>

#include "base/simd.hpp"
#include "detect/detection.hpp"
#include "image/crop.hpp"

namespace agelens {
namespace {

constexpr int kSide = Appearance::kSide;

using Pattern = Appearance::Pattern;

/// The corners are mostly background, which changes as the person walks.
constexpr Pattern kWeights = [] {
  const auto off_centre = [](int cell) { return static_cast<float>(cell) / (kSide - 1) - 0.5F; };
  Pattern weights{};
  for (int i = 0; i < kSide * kSide; ++i) {
    const float x = off_centre(i % kSide);
    const float y = off_centre(i / kSide);
    weights[i] = std::max(0.0F, 1 - 5.5F * x * x - 3 * y * y);
  }
  return weights;
}();
constexpr float kTotalWeight = std::accumulate(kWeights.begin(), kWeights.end(), 0.0F);

AGELENS_VECTORISED float dot(const Pattern& a, const Pattern& b) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t i = 0; i < std::tuple_size_v<Pattern>; ++i) sum += a[i] * b[i];
  return sum;
}

void scale_to_unit_length(Pattern& pattern) {
  const float gain = 1 / (std::sqrt(dot(pattern, pattern)) + 1e-6F);
  for (float& value : pattern) value *= gain;
}

Pattern pattern_of(const float* cells, ptrdiff_t stride) {
  Pattern pattern;
  for (ptrdiff_t y = 0; y < kSide; ++y) std::copy_n(cells + y * stride, kSide, &pattern[y * kSide]);
  const float mean = dot(pattern, kWeights) / kTotalWeight;
  for (size_t i = 0; i < pattern.size(); ++i) pattern[i] = kWeights[i] * (pattern[i] - mean);
  scale_to_unit_length(pattern);
  return pattern;
}

float cell_of(const cv::Rect2f& box) {
  return 1.05F * size_of(box) / kSide;
}

/// The square roots of the brightness in a square of cells about a face.
template <int kCells>
auto cells_around(const Luma& frame, const cv::Rect2f& box) {
  std::array<uint8_t, size_t{kCells} * kCells> pixels{};
  cv::Mat patch(kCells, kCells, CV_8U, pixels.data());
  // A little above the centre, for the hair.
  const cv::Point2f centre = centre_of(box) - cv::Point2f(0, 0.05F * box.height);
  crop(frame, Placement::around(centre, patch.size(), cell_of(box)), patch);
  std::array<float, pixels.size()> cells{};
  std::ranges::transform(pixels, cells.begin(), [](float grey) { return std::sqrt(grey); });
  return cells;
}

/// Where a parabola through three evenly spaced values peaks, from the middle one.
float vertex(float before, float middle, float after) {
  return (after - before) / std::max(2 * (2 * middle - before - after), 1e-6F);
}

}  // namespace

Appearance::Appearance(const Luma& frame, const cv::Rect2f& box)
    : pattern_(pattern_of(cells_around<kSide>(frame, box).data(), kSide)) {}

float Appearance::similarity(const Appearance& other) const {
  return dot(pattern_, other.pattern_);
}

Appearance::Match Appearance::seek(const Luma& frame, const cv::Rect2f& box) const {
  constexpr int kReach = 3;
  constexpr int kCells = kSide + 2 * kReach;
  const auto cells = cells_around<kCells>(frame, box);
  const auto at = [&](cv::Point shift) {
    const int corner = (kReach + shift.y) * kCells + kReach + shift.x;
    return dot(pattern_, pattern_of(&cells[corner], kCells));
  };
  const std::array<cv::Point, 4> steps = {{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}};
  cv::Point shift;
  for (float here = at(shift); std::max(std::abs(shift.x), std::abs(shift.y)) < kReach;) {
    std::array<float, 4> near{};
    std::ranges::transform(steps, near.begin(), [&](cv::Point step) { return at(shift + step); });
    const auto* best = std::ranges::max_element(near);
    if (*best <= here) {
      const cv::Point2f rest(vertex(near[0], here, near[1]), vertex(near[2], here, near[3]));
      return {(cv::Point2f(shift) + rest) * cell_of(box), here};
    }
    shift += steps[best - near.begin()];
    here = *best;
  }
  return {};
}

void Appearance::blend(const Appearance& newer, float share) {
  for (size_t i = 0; i < pattern_.size(); ++i)
    pattern_[i] += share * (newer.pattern_[i] - pattern_[i]);
  scale_to_unit_length(pattern_);
}

}  // namespace agelens
