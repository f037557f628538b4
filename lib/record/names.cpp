#include "record/names.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ctime>

#include "base/error.hpp"

namespace agelens {
namespace {

constexpr auto names(BlurGroup /*tag*/) {
  return std::array{"blurred", "mostly-blurred", "slightly-blurred", "mostly-focused", "focused"};
}
constexpr auto names(Verdict /*tag*/) {
  return std::array{"under", "unsure", "over"};
}
constexpr auto names(EventType /*tag*/) {
  return std::array{"new", "update", "end"};
}
constexpr auto names(EndReason /*tag*/) {
  return std::array{"left", "eos", "flush", "stop", "restart", "lost"};
}

template <class Enum>
const char* look_up(Enum value) {
  return names(value).at(static_cast<size_t>(value));
}

}  // namespace

const char* name_of(BlurGroup group) {
  return look_up(group);
}
const char* name_of(Verdict verdict) {
  return look_up(verdict);
}
const char* name_of(EventType type) {
  return look_up(type);
}
const char* name_of(EndReason reason) {
  return look_up(reason);
}

template <class Enum>
Enum named(std::string_view name) {
  constexpr auto kNames = names(Enum{});
  std::string known;
  for (size_t i = 0; i < kNames.size(); ++i) {
    if (name == kNames[i]) return static_cast<Enum>(i);
    known.append(i == 0 ? "" : ", ").append(kNames[i]);
  }
  throw Error(fmt::format("'{}' is not one of {}", name, known));
}

template BlurGroup named(std::string_view);
template Verdict named(std::string_view);
template EventType named(std::string_view);
template EndReason named(std::string_view);

std::string utc_text(double seconds) {
  constexpr double kYear1900 = -2'208'988'800;
  constexpr double kEndOf9999 = 253'402'300'799;
  const std::chrono::milliseconds time(
      std::llround(std::fmin(std::fmax(seconds, kYear1900), kEndOf9999) * 1000));
  const auto whole = std::chrono::floor<std::chrono::seconds>(time);
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}.{:03}Z", fmt::gmtime(std::time_t{whole.count()}),
                     (time - whole).count());
}

double utc_from_text(const std::string& text) {
  std::tm parts{};
  double fraction = 0;
  const char* rest = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  if (rest != nullptr && *rest == '.') {
    rest =
        std::from_chars(rest, text.c_str() + text.size(), fraction, std::chars_format::fixed).ptr;
  }
  if (rest == nullptr || std::string_view(rest) != "Z") {
    throw Error(fmt::format("'{}' is not a time like 2027-01-01T10:00:02.000Z", text));
  }
  return static_cast<double>(timegm(&parts)) + fraction;
}

}  // namespace agelens
