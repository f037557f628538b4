#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace agelens {

/// Users' text for a terminal: control characters and bytes that are not UTF-8 become `?`.
std::string printable(std::string_view text);

/// Aligned columns for a terminal. A column in which no cell starts with a letter is set flush
/// right, unless it is the first.
class Table {
 public:
  explicit Table(const std::vector<std::string>& headings) { add(headings); }

  /// Missing cells are empty.
  void add(const std::vector<std::string>& cells);

  [[nodiscard]] bool empty() const { return rows_.size() == 1; }
  [[nodiscard]] std::string text() const;

 private:
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace agelens
