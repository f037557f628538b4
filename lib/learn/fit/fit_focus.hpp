#pragma once

#include <array>
#include <opencv2/core/mat.hpp>
#include <span>

#include "focus/focus_model.hpp"

namespace agelens {

/// The main paper blurs each photo with sigma 0 to 5.
inline constexpr std::array<float, 6> kSweep = {0, 1, 2, 3, 4, 5};
inline constexpr int kSigmas = kSweep.size();
/// Its three degrees, in BlurGroup's order: blurred, slightly blurred, focused.
inline constexpr int kDegrees = 3;

constexpr int degree_of(int sigma) {
  return sigma <= 1 ? 2 : (sigma == 2 ? 1 : 0);
}

/// The photo as a lens would blur it. `sigma` is in 64ths of the face's eye distance.
cv::Mat blurred_photo(const cv::Mat& photo, const Landmarks& landmarks, float sigma);

/// One face's focus power at each sigma.
using FocusSweep = std::array<float, kSigmas>;

FocusSweep focus_sweep(const cv::Mat& photo, const Landmarks& landmarks);

struct FocusFit {
  FocusModel model;
  std::array<float, 2> cuts{};  ///< The powers that part the three degrees with fewest mistakes.

  [[nodiscard]] int degree(float power) const { return (power >= cuts[0]) + (power >= cuts[1]); }
};

/// Sets c to the median power of slightly blurred faces. An overlapped group spans the scores where
/// neither neighbour is three times as common as the other. Only the sharper half of the originals
/// is used, since a photo that was soft already says nothing true about its sigma.
FocusFit fit_focus(std::span<const FocusSweep> sweeps);

}  // namespace agelens
