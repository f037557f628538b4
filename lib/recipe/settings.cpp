#include "recipe/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.hpp"

namespace agelens {
namespace {

using Json = nlohmann::json;

constexpr size_t kMostTables = 16;
constexpr size_t kLongestList = 32;

[[noreturn]] void refuse_at(std::string pointer, const std::string& cause) {
  std::ranges::replace(pointer, '/', '.');
  throw Error(fmt::format("'{}' {}", pointer.substr(1), cause));
}

bool within(const Json& value, float low, float high) {
  return value.is_number() && value.get<float>() >= low && value.get<float>() <= high;
}

}  // namespace

struct Settings::State {  // NOLINT(bugprone-exception-escape): a null Json cannot throw.
  Json given;
  Json read;
};

Settings::Settings(const Json& recipe) : state_(std::make_shared<State>()) {
  if (!recipe.is_object()) throw Error("the recipe is not a table");
  state_->given = recipe;
}

void Settings::refuse(const std::string& key, const std::string& cause) const {
  refuse_at(path_ + "/" + key, cause);
}

const Json& Settings::take(const std::string& key, const Json& fallback) const {
  const Json::json_pointer at(path_ + "/" + key);
  return state_->read[at] = state_->given.contains(at) ? state_->given[at] : fallback;
}

Settings Settings::table(const std::string& key) const {
  Settings inner = *this;
  inner.path_ += "/" + key;
  const Json::json_pointer at(inner.path_);
  if (state_->given.contains(at) && !state_->given[at].is_object()) refuse(key, "must be a table");
  return inner;
}

std::vector<Settings> Settings::tables(const std::string& key) const {
  const Json list = state_->given.value(Json::json_pointer(path_ + "/" + key), Json());
  if (!list.is_array() || list.empty() || list.size() > kMostTables) {
    refuse(key, fmt::format("must be 1 to {} tables, each headed [[{}]]", kMostTables, key));
  }
  std::vector<Settings> inner;
  for (size_t i = 0; i < list.size(); ++i) inner.push_back(table(fmt::format("{}/{}", key, i)));
  return inner;
}

float Settings::number(const std::string& key, float fallback, float low, float high) const {
  const Json& value = take(key, fallback);
  if (!within(value, low, high)) refuse(key, fmt::format("must be from {} to {}", low, high));
  return value;
}

int Settings::whole(const std::string& key, int fallback, int low, int high) const {
  const Json& value = take(key, fallback);
  if (!value.is_number_integer() || !within(value, low, high)) {
    refuse(key, fmt::format("must be a whole number from {} to {}", low, high));
  }
  return value;
}

std::vector<float> Settings::numbers(const std::string& key, const std::vector<float>& fallback,
                                     float low, float high) const {
  const Json& value = take(key, fallback);
  const Json list = value.is_array() ? value : Json::array({value});
  if (list.empty() || list.size() > kLongestList ||
      !std::ranges::all_of(list, [&](const Json& each) { return within(each, low, high); })) {
    refuse(key, fmt::format("must be 1 to {} numbers from {} to {}", kLongestList, low, high));
  }
  return list;
}

std::vector<int> Settings::wholes(const std::string& key, const std::vector<int>& fallback, int low,
                                  int high) const {
  const std::vector<float> list = numbers(key, {fallback.begin(), fallback.end()}, low, high);
  if (std::ranges::any_of(list, [](float each) { return each != std::round(each); })) {
    refuse(key, "must be whole numbers");
  }
  return {list.begin(), list.end()};
}

bool Settings::flag(const std::string& key, bool fallback) const {
  const Json& value = take(key, fallback);
  if (!value.is_boolean()) refuse(key, "must be true or false");
  return value;
}

std::string Settings::text(const std::string& key, const std::string& fallback) const {
  const Json& value = take(key, fallback);
  if (!value.is_string()) refuse(key, "must be text in quotes");
  return value;
}

int Settings::choice(const std::string& key, const std::vector<std::string>& words) const {
  std::string word = text(key, words.front());
  for (char& letter : word) letter = letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) {
    std::string cause = "must be one of ";  // fmt::join sets off a false warning in GCC 12.
    for (const std::string& known : words) cause.append(known).append(", ");
    refuse(key, cause.substr(0, cause.size() - 2));
  }
  return static_cast<int>(found - words.begin());
}

const Json& Settings::resolved() const {
  const Json given = state_->given.flatten();
  for (const auto& [pointer, value] : given.items()) {
    if (!value.is_null() && !state_->read.contains(Json::json_pointer(pointer))) {
      refuse_at(pointer, "is not a setting of that part");
    }
  }
  return state_->read;
}

}  // namespace agelens
