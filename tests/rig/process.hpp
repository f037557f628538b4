#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/support.hpp"

namespace agelens::testing {

/// A program running in the background. It dies with the object, and with the thread that made it.
class Process {
 public:
  explicit Process(const std::vector<std::string>& arguments);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  void signal(int number);
  [[nodiscard]] bool running();
  /// The exit status, 128 and the signal, or -1 if it is still running after a generous wait.
  int wait();
  /// Both streams so far.
  [[nodiscard]] std::string output() const { return read_file(scratch_ / "output"); }

  /// A number from /proc/PID/status, such as `VmRSS` (kB) or `Threads`.
  [[nodiscard]] long status(const std::string& field) const;
  [[nodiscard]] long descriptors() const;
  [[nodiscard]] double cpu_seconds() const;

 private:
  Scratch scratch_;
  pid_t pid_ = 0;
  std::optional<int> exit_;
};

/// Polls until `condition` holds. The default wait allows for a loaded machine.
bool eventually(const std::function<bool()>& condition,
                std::chrono::milliseconds patience = std::chrono::seconds(45));

/// A loopback port that nothing listens on. It stays reserved for this process's servers, which
/// must set SO_REUSEADDR.
int reserve_port();
bool listening(int port);

/// Seconds since 1970.
double utc_now();

}  // namespace agelens::testing
