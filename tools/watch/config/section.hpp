#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace agelens::watch {

/// The keys that each kind of table may hold, by its heading; "" is the top of the file.
using Schema = std::map<std::string, std::vector<std::string>>;

/// One table of a TOML file, read by key and type. Keys match in any letter case and with `-` for
/// `_`, and numbers may stand in quotes. Every Error names the file and the line, and none quotes
/// a value.
class Section {
 public:
  /// The top of the file. `schema` must outlive every section.
  static Section read(const std::filesystem::path& file, const Schema& schema);

  /// Throws for a key that the schema lacks. `section` and `sections` do it for what they return.
  void check_keys() const;

  [[nodiscard]] bool has(const std::string& key) const;
  [[nodiscard]] std::optional<std::string> text(const std::string& key) const;
  [[nodiscard]] std::optional<bool> flag(const std::string& key) const;
  [[nodiscard]] std::optional<double> number(const std::string& key, double low, double high) const;
  [[nodiscard]] std::optional<int> integer(const std::string& key, int low, int high) const;
  /// A list of numbers or, if `width` is above 1, of lists of that many; flattened.
  [[nodiscard]] std::vector<double> numbers(const std::string& key, size_t width) const;
  /// A relative path starts from the file's folder, and `~/` from the user's home.
  [[nodiscard]] std::optional<std::filesystem::path> path(const std::string& key) const;
  [[nodiscard]] std::filesystem::path resolve(const std::filesystem::path& path) const;

  [[nodiscard]] std::optional<Section> section(const std::string& key) const;
  [[nodiscard]] std::vector<Section> sections(const std::string& key) const;

  /// Throws if the key is absent.
  [[nodiscard]] std::string required_text(const std::string& key) const;
  /// Throws with the key's line or, if it is absent, the table's.
  [[noreturn]] void fail(const std::string& key, const std::string& cause) const;

  /// Runs `action`, and lays any Error from it at the key's door.
  template <class Action>
  auto blame(const std::string& key, Action action) const {
    try {
      return action();
    } catch (const Error& error) {
      fail(key, error.what());
    }
  }

 private:
  struct Table;
  explicit Section(std::shared_ptr<const Table> table) : table_(std::move(table)) {}

  std::shared_ptr<const Table> table_;
};

}  // namespace agelens::watch
