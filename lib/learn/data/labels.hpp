#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace agelens {

inline constexpr size_t kMaxLabelRows = 1'000'000;
inline constexpr size_t kMaxLabelBytes = size_t{128} << 20;

struct Label {
  std::filesystem::path file;
  float age = -1;      ///< Negative if not given.
  std::string person;  ///< Empty if not given.
};

/// A row or photo that was left out.
struct Skipped {
  std::string why;     ///< Names the file, and the line if a row is at fault.
  bool faulty = true;  ///< False for a sound photo that shows no face, or has no label.
  int row = -1;        ///< Among the labels, if it was read that far.
};

struct Labels {
  std::vector<Label> rows;
  std::vector<Skipped> skipped;
};

enum class Needed : uint8_t { kAge, kPerson };

/// Reads a label file as a spreadsheet or a person saved it; or a folder, whose photos are named as
/// FG-NET's or UTKFace's (for kAge) or lie in a folder for each person (for kPerson).
/// Throws Error if no label can be read.
Labels read_labels(const std::filesystem::path& source, Needed needed = Needed::kAge);

}  // namespace agelens
