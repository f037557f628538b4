#pragma once

#include <functional>
#include <string>

namespace agelens {

/// Hears how a long job is going.
struct Watcher {
  std::function<void(const std::string& stage, size_t steps)> begin = [](const auto&, size_t) {};
  /// Called from any thread.
  std::function<void()> step = [] {};
};

}  // namespace agelens
