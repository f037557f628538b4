#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "base/error.hpp"

namespace agelens::watch {

[[noreturn]] inline void throw_unwritable(const std::filesystem::path& path, int cause) {
  throw Error(path.string() + ": cannot be written: " + std::generic_category().message(cause));
}

/// An open file or folder that we mean to write to.
class Descriptor {
 public:
  /// Throws Error.
  Descriptor(const std::filesystem::path& path, int flags)
      : number_(open(path.c_str(), flags | O_CLOEXEC, 0640)) {
    if (number_ < 0) throw_unwritable(path, errno);
  }
  ~Descriptor() { close(number_); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

}  // namespace agelens::watch
