#include "text/csv.hpp"

#include <csv.h>

#include <algorithm>
#include <new>
#include <utility>

#include "base/error.hpp"
#include "base/owned.hpp"

namespace agelens {
namespace {

bool needs_apostrophe(std::string_view text) {
  // Spreadsheets skip white space before a formula.
  const size_t first = text.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos &&
         std::string_view("=+-@'").find(text[first]) != std::string_view::npos;
}

struct Collector {
  std::vector<CsvRow> rows;
  CsvRow row;
  size_t line = 1;

  static void end_field(void* bytes, size_t size, void* self) {
    static_cast<Collector*>(self)->row.fields.emplace_back(
        std::string_view(static_cast<char*>(bytes), size));
  }

  static void end_row(int /*terminator*/, void* self) {
    auto& collector = *static_cast<Collector*>(self);
    collector.row.line = collector.line;
    collector.rows.push_back(std::exchange(collector.row, {}));
  }
};

/// The length of the first line with its ending.
size_t line_length(std::string_view bytes) {
  const size_t end =
      std::ranges::find_if(bytes, [](char c) { return c == '\n' || c == '\r'; }) - bytes.begin();
  return std::min(bytes.size(), end + (bytes.substr(end).starts_with("\r\n") ? 2 : 1));
}

}  // namespace

CsvField::CsvField(std::string_view text) {
  const std::string safe = fmt::format("{}{}", needs_apostrophe(text) ? "'" : "", text);
  written_.resize(csv_write(nullptr, 0, safe.data(), safe.size()));
  csv_write(written_.data(), written_.size(), safe.data(), safe.size());
}

std::string csv_row(const std::vector<CsvField>& fields) {
  std::string row;
  for (const CsvField& field : fields) {
    if (&field != fields.data()) row += ',';
    row += field.written();
  }
  return row + '\n';
}

std::string_view csv_text(std::string_view field) {
  return field.starts_with('\'') && needs_apostrophe(field.substr(1)) ? field.substr(1) : field;
}

std::vector<CsvRow> parse_csv(std::string_view bytes, char separator) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (bytes.starts_with(kByteOrderMark)) bytes.remove_prefix(kByteOrderMark.size());

  csv_parser parser{};
  csv_init(&parser, CSV_STRICT_FINI);
  const Owned<csv_parser, csv_free> release(&parser);
  csv_set_delim(&parser, separator);
  csv_set_blk_size(&parser, std::max<size_t>(128, bytes.size() / 8));  // It grows by this much.

  Collector collector;
  for (; !bytes.empty(); ++collector.line) {
    const size_t size = line_length(bytes);
    if (csv_parse(&parser, bytes.data(), size, Collector::end_field, Collector::end_row,
                  &collector) != size) {
      throw std::bad_alloc();  // The only failure outside libcsv's strict mode.
    }
    bytes.remove_prefix(size);
  }
  --collector.line;
  // libcsv checks the last quote only in strict mode, which would refuse quotes inside fields.
  csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
  if (csv_fini(&parser, Collector::end_field, Collector::end_row, &collector) != 0) {
    throw Error(fmt::format("a quote after line {} is never closed",
                            collector.rows.empty() ? 0 : collector.rows.back().line));
  }
  return std::move(collector.rows);
}

}  // namespace agelens
