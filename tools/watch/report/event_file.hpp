#pragma once

#include <filesystem>
#include <mutex>
#include <string>

namespace agelens::watch {

/// Appends lines to a file, or to stdout for "-". The file is opened anew each time, so it can be
/// rotated with no signal. Thread-safe, but only one thread may save.
class EventFile {
 public:
  explicit EventFile(std::filesystem::path path, size_t most_unsaved_bytes = 8 << 20)
      : path_(std::move(path)), most_unsaved_bytes_(most_unsaved_bytes) {}

  /// Never touches the disk.
  void add(const std::string& line);

  /// Throws Error, leaves whole lines only, and keeps the others for the next call.
  void save();

  /// Lines that were given up because too many could not be saved.
  [[nodiscard]] uint64_t dropped() const;

 private:
  void append();

  const std::filesystem::path path_;
  const size_t most_unsaved_bytes_;
  std::string saving_;  ///< The saving thread's own.

  mutable std::mutex mutex_;
  std::string unsaved_;
  uint64_t dropped_ = 0;
};

}  // namespace agelens::watch
