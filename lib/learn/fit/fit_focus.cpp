#include "learn/fit/fit_focus.hpp"

#include <algorithm>
#include <vector>

#include "base/error.hpp"
#include "focus/eye_region.hpp"
#include "learn/degrade.hpp"

namespace agelens {
namespace {

/// The power that best parts sigma `softer` and above from the rest, where to call a face sharper
/// than it is costs `cost` times the opposite mistake.
float best_cut(std::span<const FocusSweep> sweeps, int softer, float cost) {
  std::vector<std::pair<float, float>> steps;  // A power, and what passing it adds to the loss.
  for (const FocusSweep& sweep : sweeps) {
    for (int sigma = 0; sigma < kSigmas; ++sigma) {
      steps.emplace_back(sweep[sigma], sigma >= softer ? -cost : 1);
    }
  }
  std::ranges::sort(steps);
  double loss = 0;
  double least = 0;
  float cut = steps.front().first;
  for (size_t i = 0; i + 1 < steps.size(); ++i) {
    loss += steps[i].second;
    if (loss < least) {
      least = loss;
      cut = (steps[i].first + steps[i + 1].first) / 2;
    }
  }
  return cut;
}

}  // namespace

cv::Mat blurred_photo(const cv::Mat& photo, const Landmarks& landmarks, float sigma) {
  if (sigma <= 0) return photo;
  cv::Mat blurred = photo.clone();
  defocus(blurred, sigma * EyeRegion{}.place(landmarks, {128, 144}).scale());
  return blurred;
}

FocusSweep focus_sweep(const cv::Mat& photo, const Landmarks& landmarks) {
  FocusSweep sweep{};
  for (int sigma = 0; sigma < kSigmas; ++sigma) {
    sweep[sigma] = focus_power(Luma::of(blurred_photo(photo, landmarks, sigma)), landmarks);
  }
  return sweep;
}

FocusFit fit_focus(std::span<const FocusSweep> sweeps) {
  if (sweeps.empty()) throw Error("there are no faces to fit the blur groups on");
  std::vector<FocusSweep> sharp(sweeps.begin(), sweeps.end());
  std::ranges::sort(sharp, std::greater());
  sharp.resize((sharp.size() + 1) / 2);
  std::ranges::sort(sharp, {}, [](const FocusSweep& sweep) { return sweep[2]; });

  FocusFit fit{.model = {.half_power = std::max(sharp[sharp.size() / 2][2], 1e-3F)},
               .cuts = {best_cut(sharp, 3, 1), best_cut(sharp, 2, 1)}};
  const std::array powers = {best_cut(sharp, 3, 1.0F / 3), best_cut(sharp, 3, 3),
                             best_cut(sharp, 2, 1.0F / 3), best_cut(sharp, 2, 3)};
  std::array<float, 4> scores{};
  std::ranges::transform(powers, scores.begin(),
                         [&](float power) { return fit.model.judge(power).score; });
  std::ranges::sort(scores);
  fit.model.thresholds = scores;
  return fit;
}

}  // namespace agelens
