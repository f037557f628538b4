#pragma once

#include <chrono>

namespace agelens::watch {

/// Seconds on the steady clock.
inline double steady_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace agelens::watch
