#pragma once

#include <cstddef>
#include <exception>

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

}  // namespace agelens
