#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "archive/media/recording.hpp"
#include "archive/report/results.hpp"

namespace agelens {

/// A folder that holds the outcome of each input of a run, from which a broken run resumes. Its
/// files are named by a hash of the input and of all settings, so that nothing stale is ever found.
class Journal {
 public:
  /// One input's files. `result` is written last, and vouches for the others.
  struct Entry {
    std::filesystem::path frames;
    std::filesystem::path events;
    std::filesystem::path result;
  };

  /// Throws RunError.
  explicit Journal(std::filesystem::path folder);
  /// Removes the folder if it is empty.
  ~Journal();
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  /// `settings` is whatever else decides the outputs.
  [[nodiscard]] Entry entry_for(const Recording& recording, const std::string& settings) const;

  /// The stored result, if the input was finished and its copy is as it was then.
  static std::optional<Result> recall(const Entry& entry, const Recording& recording);
  /// Throws RunError.
  static void store(const Entry& entry, const Recording& recording, Result result);

  /// Removes every entry but these.
  void prune(const std::vector<Entry>& kept) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace agelens
