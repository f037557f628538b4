#pragma once

#include <deque>
#include <filesystem>
#include <mutex>
#include <string>

namespace agelens::watch {

/// Lines on their way to a file, or to stdout for "-". The file is opened anew for each save, so it
/// can be rotated with no signal. Thread-safe, but only one thread may save.
class EventFile {
 public:
  explicit EventFile(std::filesystem::path path, size_t most_unsaved_bytes = 8 << 20)
      : path_(std::move(path)), room_(most_unsaved_bytes) {}

  /// Never touches the disk.
  void add(std::string line);

  /// Throws Error, leaves whole lines only, and keeps the others for the next call.
  void save();

  /// Lines that were given up because too many could not be saved.
  [[nodiscard]] uint64_t dropped() const;

 private:
  const std::filesystem::path path_;
  mutable std::mutex mutex_;
  std::deque<std::string> unsaved_;
  size_t room_;
  uint64_t dropped_ = 0;
};

}  // namespace agelens::watch
