#pragma once

#include <algorithm>

namespace agelens {

/// 0 at `from`, 1 at `to`, and level beyond them.
inline float ramp(float value, float from, float to) {
  return std::clamp((value - from) / (to - from), 0.0F, 1.0F);
}

}  // namespace agelens
