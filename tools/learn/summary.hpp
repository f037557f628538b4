#pragma once

#include <string>

#include "learn/measure/metrics.hpp"

namespace agelens {

/// A confusion with its headings.
struct Counts {
  std::vector<std::string> rows;
  std::vector<std::string> columns;
  Confusion counts;

  [[nodiscard]] std::string table(const std::string& corner) const;
};

/// What `agelens eval` reports. All but `blurs` and `blur_groups` is about the photos as they are.
struct Summary {
  using Rows = std::vector<std::pair<std::string, Errors>>;

  size_t skipped = 0;
  Errors all;
  Rows bands;
  Rows blurs;
  Counts age_groups;
  Counts blur_groups;  ///< Sigma against the group that was measured; empty if none was.

  /// `edges` are a classifier's, or empty for the usual age bands.
  static Summary of(std::span<const Outcome> outcomes, std::vector<float> edges);

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string json() const;
};

}  // namespace agelens
