#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace agelens {

/// One table of a recipe. Each getter checks its value and throws Error naming the key. What is
/// read is recorded, defaults included, so that a model keeps its meaning if a default changes.
class Settings {
 public:
  explicit Settings(const nlohmann::json& recipe);

  [[nodiscard]] Settings table(const std::string& key) const;
  /// One to sixteen tables.
  [[nodiscard]] std::vector<Settings> tables(const std::string& key) const;

  [[nodiscard]] float number(const std::string& key, float fallback, float low, float high) const;
  [[nodiscard]] int whole(const std::string& key, int fallback, int low, int high) const;
  /// A number, or a list of 1 to 32.
  [[nodiscard]] std::vector<float> numbers(const std::string& key,
                                           const std::vector<float>& fallback, float low,
                                           float high) const;
  [[nodiscard]] std::vector<int> wholes(const std::string& key, const std::vector<int>& fallback,
                                        int low, int high) const;
  [[nodiscard]] bool flag(const std::string& key, bool fallback) const;
  [[nodiscard]] std::string text(const std::string& key, const std::string& fallback) const;
  /// The index of the value among `words`. The first is the default.
  [[nodiscard]] int choice(const std::string& key, const std::vector<std::string>& words) const;

  /// The entry of `kinds`, pairs of a name and a value, that the key "kind" names.
  template <class Kinds>
  [[nodiscard]] auto kind_among(const Kinds& kinds) const {
    std::vector<std::string> names;
    names.reserve(kinds.size());
    for (const auto& kind : kinds) names.emplace_back(kind.first);
    return kinds[choice("kind", names)].second;
  }

  [[noreturn]] void refuse(const std::string& key, const std::string& cause) const;

  /// The whole recipe as it was read. Throws Error if it has a key that nothing read.
  [[nodiscard]] const nlohmann::json& resolved() const;

 private:
  struct State;
  const nlohmann::json& take(const std::string& key, const nlohmann::json& fallback) const;

  std::shared_ptr<State> state_;
  std::string path_;  ///< A JSON pointer.
};

}  // namespace agelens
