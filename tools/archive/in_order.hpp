#pragma once

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace agelens {

/// The cores that this process may run on.
inline int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0
             ? CPU_COUNT(&cores)
             : static_cast<int>(std::thread::hardware_concurrency());
}

/// Computes `work(i)` for every i below `count` on `jobs` threads, each of which has its own `work`
/// from `make_work()`. Calls `deliver(i, result)` in the order of i, one call at a time. After an
/// exception no more work starts, and it is thrown here.
template <class MakeWork, class Deliver>
void in_order(size_t count, size_t jobs, const MakeWork& make_work, const Deliver& deliver) {
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  std::map<size_t, decltype(make_work()(0))> waiting;
  size_t delivered = 0;
  std::exception_ptr failure;

  const auto serve = [&] {
    try {
      auto work = make_work();
      for (size_t i = next++; i < count; i = next++) {
        auto result = work(i);
        const std::scoped_lock lock(mutex);
        waiting.emplace(i, std::move(result));
        for (; auto ready = waiting.extract(delivered); ++delivered) {
          deliver(delivered, std::move(ready.mapped()));
        }
      }
    } catch (...) {
      next = count;
      const std::scoped_lock lock(mutex);
      if (!failure) failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> others;
    while (others.size() + 1 < std::min(jobs, count)) others.emplace_back(serve);
    serve();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace agelens
