#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "archive/media/recording.hpp"
#include "archive/settings.hpp"

namespace agelens {

/// What a run of `annotate` will read and write, worked out before it touches anything.
struct RunPlan {
  std::vector<Recording> recordings;  ///< Each once.
  std::vector<std::string> faults;    ///< Of folders.
  size_t passed_over = 0;             ///< Files in folders that are not named as videos.
  bool copies_in_folder = false;
  std::filesystem::path journal;  ///< Empty if there is nothing to resume.
  std::string settings;           ///< All that decides tracks and ages, in words.

  /// Throws UsageError, or Error for a model that cannot be loaded.
  explicit RunPlan(const AnnotateOptions& options);

 private:
  void add_input(const std::string& input, const std::filesystem::path& copy);
  void check_outputs(const AnnotateOptions& options) const;

  /// Loaded once for all inputs, so that a bad model is also one message.
  std::shared_ptr<const void> models_;
};

}  // namespace agelens
