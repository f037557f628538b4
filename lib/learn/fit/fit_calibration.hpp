#pragma once

#include <span>

#include "recipe/calibration.hpp"

namespace agelens {

inline constexpr float kAdultAge = 18;
/// Fewer cannot show how the young are read.
inline constexpr size_t kFewestYoung = 20;

/// The quantiles of the true ages around each of several answers. The answers must be for people
/// that the predictor has not learnt from. If `classes`, they are a few age groups, and each gets
/// the ages of its own faces. The lowest quantile is then moved down until the interval holds nine
/// in ten minors of every age, however few of the faces they are.
Calibration fit_calibration(std::span<const float> answers, std::span<const float> ages,
                            bool classes);

}  // namespace agelens
