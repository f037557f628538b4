#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "record/names.hpp"

namespace agelens {

// The last columns of the tables of faces and of tracks.

inline std::vector<std::string> with_age_headings(std::vector<std::string> row, bool has_limit) {
  row.insert(row.end(), {"age", "90% interval"});
  if (has_limit) row.emplace_back("verdict");
  return row;
}

inline std::vector<std::string> with_age(std::vector<std::string> row,
                                         const std::optional<Age>& age) {
  row.push_back(age ? fmt::format("{:.1f}", age->years) : "-");
  row.push_back(age ? fmt::format("{}-{}", age->low, age->high) : "-");
  row.emplace_back(name_of(age && age->limit ? age->limit->verdict : Verdict::kUnsure));
  return row;
}

}  // namespace agelens
