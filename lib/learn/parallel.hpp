#pragma once

#include <exception>
#include <functional>
#include <string>

namespace agelens {

/// Runs `work(0)` to `work(count - 1)` on OpenMP's threads, and rethrows what one of them threw.
template <class Work>
void parallel_for(size_t count, const Work& work) {
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) if (count > 1)
  for (size_t i = 0; i < count; ++i) {
    try {
      work(static_cast<int>(i));
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

/// Hears how a long job is going.
struct Watcher {
  std::function<void(const std::string& stage, size_t steps)> begin = [](const auto&, size_t) {};
  /// Called from any thread.
  std::function<void()> step = [] {};
};

}  // namespace agelens
