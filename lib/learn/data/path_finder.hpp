#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace agelens {

/// Finds files named on another system: with backslashes, a drive, another letter case, or in
/// Windows' Western code page.
class PathFinder {
 public:
  explicit PathFinder(std::filesystem::path base) : base_(std::move(base)) {}

  /// If nothing fits, the path as written, which then fails to open under its own name. Throws
  /// Error if that is not UTF-8 either.
  std::filesystem::path find(const std::string& written);

 private:
  /// Empty if there is none.
  std::filesystem::path existing(std::string written);
  /// Empty unless just one file fits.
  std::filesystem::path in_any_case(const std::filesystem::path& relative);

  std::filesystem::path base_;
  std::map<std::filesystem::path, std::multimap<std::string, std::filesystem::path>> listings_;
};

}  // namespace agelens
