#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <string_view>

namespace agelens {

/// Progress on stderr: a bar on a terminal, and elsewhere a line every 30 seconds. Quick jobs show
/// nothing. Thread-safe.
class Progress {
 public:
  /// `total` is the whole job, in any unit.
  Progress(std::string label, double total);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void advance(double amount = 1);
  /// Takes work that an earlier run did off the job.
  void skip(double amount);

  /// Prints a line on stderr without garbling the bar.
  void say(std::string_view line);
  /// Erases the bar until its next step, to make way for other printing.
  void hide();

 private:
  using Clock = std::chrono::steady_clock;
  void erase();

  std::mutex mutex_;
  const std::string label_;
  const bool terminal_;
  const Clock::time_point start_ = Clock::now();
  Clock::time_point shown_at_ = start_;
  double total_;
  double done_ = 0;
  bool showing_ = false;
};

}  // namespace agelens
