#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace agelens {

/// Finds files named on another system: with backslashes, a drive, or in another letter case.
class PathFinder {
 public:
  explicit PathFinder(std::filesystem::path base) : base_(std::move(base)) {}

  /// If nothing fits, the path as written, which then fails to open under its own name.
  std::filesystem::path find(std::string written);

 private:
  /// Empty unless just one file fits.
  std::filesystem::path in_any_case(const std::filesystem::path& relative);

  std::filesystem::path base_;
  std::map<std::filesystem::path, std::multimap<std::string, std::filesystem::path>> listings_;
};

}  // namespace agelens
