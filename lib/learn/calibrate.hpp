#pragma once

#include <array>
#include <span>

#include "estimate/age_reading.hpp"

namespace agelens {

/// The factors for AgeReading::widened that leave one true age in twenty on each side of the
/// published interval. The people must be ones that the model has not learnt from.
std::array<float, 2> fit_widening(std::span<const AgeReading> readings,
                                  std::span<const float> ages);

}  // namespace agelens
