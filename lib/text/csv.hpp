#pragma once

#include <fmt/core.h>

#include <concepts>
#include <string>
#include <string_view>
#include <vector>

namespace agelens {

/// One field as it stands in a CSV file.
class CsvField {
 public:
  CsvField() = default;  ///< Empty.

  /// Text is quoted. Text that a spreadsheet would run as a formula gains a leading apostrophe, as
  /// does text that starts with one, so that `csv_text` can undo it.
  CsvField(std::string_view text);
  CsvField(const std::string& text) : CsvField(std::string_view(text)) {}
  CsvField(const char* text) : CsvField(std::string_view(text)) {}

  /// Numbers have a decimal point in every locale.
  template <std::integral Number>
  CsvField(Number number) : written_(fmt::format("{}", number)) {}
  CsvField(double number, int decimals) : written_(fmt::format("{:.{}f}", number, decimals)) {}

  [[nodiscard]] const std::string& written() const { return written_; }

 private:
  std::string written_;
};

/// One row with its line feed: `csv_row({name, count, {years, 1}})`.
std::string csv_row(const std::vector<CsvField>& fields);

/// The text that a CsvField was made from, given the field as `parse_csv` returns it.
std::string_view csv_text(std::string_view field);

struct CsvRow {
  size_t line = 0;  ///< Where the row ends, from 1.
  std::vector<std::string> fields;
};

/// Splits a file into rows, with any line ending. Drops a UTF-8 byte-order mark, empty lines and
/// spaces around unquoted fields. Throws Error, naming the line, on a quote that is never closed.
std::vector<CsvRow> parse_csv(std::string_view bytes, char separator = ',');

}  // namespace agelens
