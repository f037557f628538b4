#include "watch/config/section.hpp"

#include <fmt/core.h>
#include <glib.h>
#include <toml++/toml.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <set>
#include <sstream>

#include "common/table.hpp"
#include "learn/data/saved_text.hpp"
#include "video/glib.hpp"

namespace agelens::watch {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxConfigBytes = 4 << 20;
/// The parser recurses for each part of a dotted key, and sets no limit of its own.
constexpr int kMaxDotsALine = 4096;

std::string canonical(std::string_view key) {
  std::string plain = taken(g_ascii_strdown(std::string(key).c_str(), -1));
  std::ranges::replace(plain, '-', '_');
  return plain;
}

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t swapped = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, swapped}));
    }
  }
  return row.back();
}

std::string place_of(const std::string& heading) {
  return heading.empty() ? "at the top of the file" : "under [" + heading + "]";
}

std::string advice_on(const std::string& key, const std::string& heading, const Schema& schema) {
  const auto remoteness = [&](const std::string& known) {
    const size_t edits = edit_distance(key, known);
    const bool same_stem = key.starts_with(known) || known.starts_with(key);
    return std::pair(same_stem ? std::min<size_t>(edits, 3) : edits, edits);
  };
  std::string homes;
  for (const auto& [other, keys] : schema) {
    if (other.ends_with('.' + key)) return fmt::format("did you mean [[{}]]?", other);
    if (std::ranges::count(keys, key) > 0) homes += (homes.empty() ? "" : " or ") + place_of(other);
  }
  const std::string nearest = std::ranges::min(schema.at(heading), {}, remoteness);
  if (homes.empty()) return fmt::format("did you mean '{}'?", nearest);
  return fmt::format("did you mean '{}', or to put it {}?", nearest, homes);
}

/// The parser's own words may quote the line, so they are withheld where it may hold a password.
std::string explain(const toml::parse_error& error, const std::string& line) {
  const auto holds = [&](const char* part) { return line.find(part) != std::string::npos; };
  if (holds("“") || holds("”") || holds("‘") || holds("’")) return "use straight quotes";
  if (holds("\u00A0")) return "it holds a no-break space, as text from a web page may; retype it";
  if (line.starts_with("```")) return "remove the ``` lines, which only mark code in the manual";
  if (holds("\\")) return "put text that holds a backslash in 'single quotes'";
  if (holds("pass") || holds("://")) {
    return "expected key = \"value\", each key once; put text that holds \" in 'single quotes'";
  }
  return printable(error.description());
}

toml::table parse(const fs::path& file) {
  std::string text = read_text(file, kMaxConfigBytes);
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line); lines.push_back(canonical(line))) {
    if (std::ranges::count(line, '.') <= kMaxDotsALine) continue;
    throw Error(fmt::format("{}:{}: the line has more than {} dots", file.string(),
                            lines.size() + 1, kMaxDotsALine));
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    const size_t line = std::max<size_t>(error.source().begin.line, 1);
    throw Error(fmt::format("{}:{}: not valid TOML: {}", file.string(), line,
                            explain(error, line <= lines.size() ? lines[line - 1] : "")));
  }
}

std::optional<double> number_in(const toml::node& node) {
  if (node.is_number()) return node.value<double>();
  std::string text = node.value_exact<std::string>().value_or("");
  std::ranges::replace(text, ',', '.');
  double number = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  return failure == std::errc() && *end == '\0' ? std::optional(number) : std::nullopt;
}

}  // namespace

struct Section::Table {
  std::shared_ptr<const toml::table> document;
  fs::path file;
  const Schema* schema;
  std::string heading;
  const toml::table* table;

  [[nodiscard]] const toml::node* find(const std::string& key) const {
    for (const auto& [name, node] : *table) {
      if (canonical(name.str()) == key) return &node;
    }
    return nullptr;
  }

  [[noreturn]] void fail(const toml::source_region& where, const std::string& cause) const {
    throw Error(fmt::format("{}:{}: {}", file.string(), std::max(where.begin.line, 1U), cause));
  }
};

Section Section::read(const fs::path& file, const Schema& schema) {
  const auto document = std::make_shared<const toml::table>(parse(file));
  return Section(std::make_shared<Table>(Table{document, file, &schema, "", document.get()}));
}

void Section::check_keys() const {
  std::set<std::string> seen;
  for (const auto& [name, node] : *table_->table) {
    const std::string key = canonical(name.str());
    if (std::ranges::count(table_->schema->at(table_->heading), key) == 0) {
      table_->fail(name.source(), fmt::format("unknown key '{}' {}; {}", printable(name.str()),
                                              place_of(table_->heading),
                                              advice_on(key, table_->heading, *table_->schema)));
    }
    if (!seen.insert(key).second) table_->fail(name.source(), key + ": is given in two spellings");
  }
}

bool Section::has(const std::string& key) const {
  return table_->find(key) != nullptr;
}

std::optional<std::string> Section::text(const std::string& key) const {
  const toml::node* node = table_->find(key);
  if (node == nullptr) return std::nullopt;
  auto text = node->value_exact<std::string>();
  if (!text) fail(key, "must be text in quotes");
  if (text->empty()) fail(key, "must not be empty");
  if (std::ranges::any_of(*text, [](unsigned char byte) { return byte < ' '; })) {
    fail(key, "holds a control character; put text that holds a backslash in 'single quotes'");
  }
  return text;
}

std::optional<bool> Section::flag(const std::string& key) const {
  const toml::node* node = table_->find(key);
  if (node == nullptr) return std::nullopt;
  if (node->is_boolean()) return node->value<bool>();
  const std::string word = canonical(node->value_exact<std::string>().value_or(""));
  if (word != "true" && word != "false") fail(key, "must be true or false");
  return word == "true";
}

std::optional<double> Section::number(const std::string& key, double low, double high) const {
  const toml::node* node = table_->find(key);
  if (node == nullptr) return std::nullopt;
  const double number = number_in(*node).value_or(NAN);
  if (!(number >= low && number <= high)) {
    fail(key, fmt::format("must be a number from {} to {}", low, high));
  }
  return number;
}

std::optional<int> Section::integer(const std::string& key, int low, int high) const {
  const std::optional<double> value = number(key, low, high);
  if (!value) return std::nullopt;
  if (*value != std::floor(*value)) fail(key, "must be a whole number");
  return static_cast<int>(*value);
}

std::vector<double> Section::numbers(const std::string& key, size_t width) const {
  const std::string wanted =
      width == 1 ? "must be a list of numbers in [brackets]"
                 : fmt::format("must be a list of lists of {} numbers with decimal points", width);
  std::vector<double> numbers;
  const auto take = [&](const toml::node& node) {
    numbers.push_back(number_in(node).value_or(NAN));
    if (!std::isfinite(numbers.back())) fail(key, wanted);
  };
  const toml::array* list = has(key) ? table_->find(key)->as_array() : nullptr;
  if (list == nullptr) fail(key, wanted);
  for (const toml::node& item : *list) {
    if (width == 1) {
      take(item);
    } else if (item.is_array() && item.as_array()->size() == width) {
      std::ranges::for_each(*item.as_array(), take);
    } else {
      fail(key, wanted);
    }
  }
  return numbers;
}

std::optional<fs::path> Section::path(const std::string& key) const {
  const std::optional<std::string> name = text(key);
  return name ? std::optional(resolve(*name)) : std::nullopt;
}

fs::path Section::resolve(const fs::path& path) const {
  if (path.native().starts_with("~/")) return g_get_home_dir() + path.native().substr(1);
  return fs::absolute(table_->file).parent_path() / path;
}

std::optional<Section> Section::section(const std::string& key) const {
  const std::vector<Section> all = sections(key);
  if (all.size() > 1) fail(key, "may be given only once");
  return all.empty() ? std::nullopt : std::optional(all[0]);
}

std::vector<Section> Section::sections(const std::string& key) const {
  const std::string heading = table_->heading.empty() ? key : table_->heading + '.' + key;
  std::vector<Section> all;
  const auto take = [&](const toml::node& node) {
    if (!node.is_table()) fail(key, fmt::format("must be a heading: [{}]", heading));
    all.push_back(Section(std::make_shared<Table>(
        Table{table_->document, table_->file, table_->schema, heading, node.as_table()})));
    all.back().check_keys();
  };
  if (const toml::node* node = table_->find(key); node != nullptr && node->is_array()) {
    std::ranges::for_each(*node->as_array(), take);
  } else if (node != nullptr) {
    take(*node);
  }
  return all;
}

std::string Section::required_text(const std::string& key) const {
  const std::optional<std::string> value = text(key);
  if (!value) fail(key, "is missing " + place_of(table_->heading));
  return *value;
}

void Section::fail(const std::string& key, const std::string& cause) const {
  const toml::node* node = table_->find(key);
  table_->fail(node != nullptr ? node->source() : table_->table->source(), key + ": " + cause);
}

}  // namespace agelens::watch
