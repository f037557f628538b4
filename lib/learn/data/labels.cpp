#include "learn/data/labels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <regex>

#include "base/error.hpp"
#include "learn/data/path_finder.hpp"
#include "learn/data/saved_text.hpp"
#include "photo/read_photo.hpp"
#include "text/csv.hpp"

namespace agelens {
namespace {

namespace fs = std::filesystem;

constexpr float kOldestLabel = 125;
constexpr size_t kMostTitleLines = 100;
constexpr size_t kLongestHeader = 65536;
constexpr size_t kMostFields = 16 * kMaxLabelRows;
constexpr size_t kLongestPath = 4096;
constexpr size_t kAbsent = SIZE_MAX;

struct Header {
  char separator = ',';
  size_t lines_before = 0;
  size_t end = 0;  ///< In bytes.
  size_t columns = 0;
  size_t file = kAbsent;
  size_t age = kAbsent;
  size_t person = kAbsent;
};

/// The column with the first of `names` that the header has.
size_t column_named(const std::vector<std::string>& headings,
                    std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const auto times = std::ranges::count(headings, name);
    if (times > 1) throw Error(fmt::format("{} columns are headed '{}'; keep one", times, name));
    if (times == 1) return std::ranges::find(headings, name) - headings.begin();
  }
  return kAbsent;
}

std::optional<Header> as_header(std::string_view line, char separator, Needed needed) {
  std::vector<CsvRow> rows;
  try {
    rows = parse_csv(line.substr(0, kLongestHeader), separator);
  } catch (const Error&) {
    return {};  // A title may hold a stray quote.
  }
  if (rows.empty()) return {};
  std::vector<std::string>& headings = rows[0].fields;
  for (std::string& heading : headings) {
    std::erase_if(heading, [](char letter) { return letter == ' ' || letter == '_'; });
    heading = lower_case(heading);
  }
  const Header header{
      .separator = separator,
      .columns = headings.size(),
      .file = column_named(headings, {"file", "filename", "path", "image", "photo"}),
      .age = column_named(headings, {"age", "realage", "age(years)"}),
      .person = column_named(headings, {"person", "personid", "subject", "identity"})};
  const size_t label = needed == Needed::kAge ? header.age : header.person;
  return header.file == kAbsent || label == kAbsent ? std::nullopt : std::optional(header);
}

Header find_header(std::string_view text, Needed needed) {
  size_t start = 0;
  for (size_t line = 0; line < kMostTitleLines && start < text.size(); ++line) {
    const size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    for (const char separator : {',', ';', '\t', '|'}) {
      if (auto header = as_header(text.substr(start, end - start), separator, needed)) {
        header->lines_before = line;
        header->end = end;
        return *header;
      }
    }
    start = end + (text.substr(end, 2) == "\r\n" ? 2 : 1);
  }
  throw Error(fmt::format("no header with the columns 'file' and '{}'",
                          needed == Needed::kAge ? "age" : "person"));
}

float parse_age(const std::string& written) {
  std::string text = written;
  std::ranges::replace(text, ',', '.');
  float age = -1;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), age);
  if (error != std::errc() || *end != '\0' || !(age >= 0 && age <= kOldestLabel)) {
    throw Error(
        fmt::format("the age '{:.40}' is not a number from 0 to {}", written, kOldestLabel));
  }
  return age;
}

/// Cells pasted from a web page bring no-break spaces along.
std::string trimmed(std::string_view text) {
  for (size_t before = 0; text.size() != before;) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\u00A0"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return std::string(text);
}

void add_row(const CsvRow& row, const Header& header, Needed needed, PathFinder& paths,
             const std::string& place, Labels& labels) {
  const auto field = [&](size_t column) {
    return column < row.fields.size() ? trimmed(csv_text(row.fields[column])) : "";
  };
  size_t used = row.fields.size();
  while (used > 0 && field(used - 1).empty()) --used;
  if (used == 0) return;
  if (used > header.columns) {
    throw Error(fmt::format("{} fields under {} headings; quote a field that holds a separator",
                            used, header.columns));
  }
  const std::string file = field(header.file);
  if (file.empty() || file.size() > kLongestPath) throw Error("no file is named");
  if (field(needed == Needed::kAge ? header.age : header.person).empty()) {
    labels.skipped.push_back(
        {fmt::format("{}: {} has no {}", place, file, needed == Needed::kAge ? "age" : "person"),
         false});
    return;
  }
  // Training only tells people apart, but a gallery prints their names.
  if (needed == Needed::kPerson && !is_utf8(field(header.person))) {
    throw Error(fmt::format("the person's name is not UTF-8 text; {}", kSaveAsUtf8));
  }
  const float age = needed == Needed::kAge ? parse_age(field(header.age)) : -1;
  labels.rows.push_back({paths.find(file), age, field(header.person)});
}

Labels labels_in_text(std::string text, const fs::path& source, Needed needed) {
  const size_t lines = std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r'));
  const Header header = find_header(text, needed);
  if (lines > kMaxLabelRows + header.lines_before + 1) {
    throw Error(fmt::format("more than the limit of {} rows", kMaxLabelRows));
  }
  if (static_cast<size_t>(std::ranges::count(text, header.separator)) > kMostFields) {
    throw Error(fmt::format("more than the limit of {} fields", kMostFields));
  }
  text.replace(0, header.end, header.lines_before, '\n');  // Rows keep their line numbers.
  Labels labels;
  PathFinder paths(source.parent_path());
  for (const CsvRow& row : parse_csv(text, header.separator)) {
    const std::string place = fmt::format("{}: line {}", source.string(), row.line);
    try {
      add_row(row, header, needed, paths, place, labels);
    } catch (const Error& cause) {
      labels.skipped.push_back({fmt::format("{}: {}", place, cause.what())});
    }
  }
  return labels;
}

/// FG-NET's 001A02.JPG and 009A16b.JPG; UTKFace's 26_1_2_20170116174525125.jpg, a few of which lack
/// the gender or the ethnic group.
std::optional<Label> label_from_name(const fs::path& file) {
  static const std::regex fgnet("^([0-9]{3})[aA]([0-9]{2})[^0-9]");
  static const std::regex utkface("^([0-9]{1,3})_[0-9]?_([0-9]_|[0-9]{14})");
  const std::string name = file.filename();
  std::smatch parts;
  if (std::regex_search(name, parts, fgnet)) return Label{file, std::stof(parts[2]), parts[1]};
  if (std::regex_search(name, parts, utkface) && std::stof(parts[1]) <= kOldestLabel) {
    return Label{file, std::stof(parts[1]), ""};
  }
  return {};
}

Labels labels_in_folder(const fs::path& folder, Needed needed) {
  std::vector<fs::path> files;
  Labels labels;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (std::error_code ignored; entry.is_symlink(ignored) && entry.is_directory(ignored)) {
      labels.skipped.push_back({entry.path().string() + ": links to folders are not followed"});
    } else if (named_as_photo(entry.path()) &&
               !entry.path().filename().native().starts_with("._")) {
      files.push_back(entry.path());  // macOS leaves a "._" file beside each that it copies.
    }
    if (files.size() > kMaxLabelRows) {
      throw Error(fmt::format("more than the limit of {} photos", kMaxLabelRows));
    }
  }
  std::ranges::sort(files);
  for (const fs::path& file : files) {
    const fs::path inside = file.lexically_relative(folder);
    if (needed == Needed::kPerson && inside.has_parent_path()) {
      if (const std::string person = *inside.begin(); is_utf8(person)) {
        labels.rows.push_back({file, -1, person});
      } else {
        labels.skipped.push_back({file.string() + ": its person's name is not UTF-8 text"});
      }
    } else if (const auto label = label_from_name(file);
               label && (needed == Needed::kAge || !label->person.empty())) {
      labels.rows.push_back(*label);
    } else {
      labels.skipped.push_back(
          {file.string() + (needed == Needed::kAge ? ": not named as in FG-NET or UTKFace"
                                                   : ": not in a person's folder"),
           false});
    }
  }
  return labels;
}

}  // namespace

Labels read_labels(const fs::path& source, Needed needed) {
  std::error_code ignored;
  const bool folder = fs::is_directory(source, ignored);
  std::string text = folder ? "" : read_saved(source, kMaxLabelBytes);
  Labels labels;
  try {
    labels =
        folder ? labels_in_folder(source, needed) : labels_in_text(std::move(text), source, needed);
  } catch (const std::runtime_error& cause) {
    throw Error(fmt::format("{}: {}", source.string(), cause.what()));
  }
  if (labels.rows.empty()) {
    throw Error(fmt::format("{}: no labelled photo{}", source.string(),
                            labels.skipped.empty() ? "" : "; " + labels.skipped[0].why));
  }
  return labels;
}

}  // namespace agelens
