#include "common/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "common/table.hpp"

namespace agelens {

using namespace std::chrono_literals;

Progress::Progress(std::string label, double total)
    : label_(std::move(label)), terminal_(isatty(STDERR_FILENO) == 1), total_(total) {}

Progress::~Progress() {
  erase();
}

void Progress::advance(double amount) {
  const std::scoped_lock lock(mutex_);
  done_ += amount;
  const Clock::time_point now = Clock::now();
  if (now - shown_at_ < (terminal_ ? 200ms : 30s) || done_ <= 0 || total_ <= 0) return;
  shown_at_ = now;

  constexpr int kWidth = 30;
  const double share = std::min(done_ / total_, 1.0);
  const double spent = std::chrono::duration<double>(now - start_).count();
  const auto left = static_cast<long>(std::min(spent / share - spent, 1e7));
  const std::string line = fmt::format("{} [{:<{}}] {:3.0f}%  {}:{:02} left", label_,
                                       std::string(static_cast<size_t>(share * kWidth), '#'),
                                       kWidth, 100 * share, left / 60, left % 60);
  std::fprintf(stderr, terminal_ ? "\r%s\033[K" : "%s\n", line.c_str());
  showing_ = terminal_;
}

void Progress::skip(double amount) {
  const std::scoped_lock lock(mutex_);
  total_ -= amount;
}

void Progress::say(std::string_view line) {
  const std::scoped_lock lock(mutex_);
  erase();
  std::fprintf(stderr, "%s\n", printable(line).c_str());
}

void Progress::hide() {
  const std::scoped_lock lock(mutex_);
  erase();
}

void Progress::erase() {
  if (std::exchange(showing_, false)) std::fputs("\r\033[K", stderr);
}

}  // namespace agelens
