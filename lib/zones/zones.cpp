#include "zones/zones.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "base/error.hpp"

namespace agelens {
namespace {

constexpr std::string_view kSpace = " \t\r\n";

[[noreturn]] void fail(std::string_view name, std::string_view cause) {
  throw Error(fmt::format("zone '{}': {}", name, cause));
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

/// Removes and returns what comes before the first of the separators.
std::string_view take_until(std::string_view& text, std::string_view separators) {
  const std::string_view part = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

std::string escaped(std::string_view name) {
  std::string text;
  for (const unsigned char byte : name) {
    const bool plain = byte > ' ' && std::string_view("%;=!").find(byte) == std::string_view::npos;
    text += plain ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  }
  return text;
}

std::string unescaped(std::string_view text) {
  std::string name;
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const char* digits = text.data() + i + 1;
    const bool is_escape = text[i] == '%' && i + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    name += is_escape ? static_cast<char>(byte) : text[i];
    if (is_escape) i += 2;
  }
  return name;
}

std::vector<cv::Point2f> parse_polygon(std::string_view name, std::string_view text) {
  std::vector<float> numbers;
  while (!text.empty() && numbers.size() < 2 * (kMaxZoneCorners + 1)) {
    const std::string_view word = take_until(text, ", \t\r\n()[]");
    if (word.empty()) continue;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), numbers.emplace_back());
    if (error != std::errc() || end != word.end()) {
      fail(name, fmt::format("'{}' is not a number", word));
    }
  }
  if (numbers.size() % 2 != 0) fail(name, "its last corner has an x but no y");
  std::vector<cv::Point2f> polygon;
  for (size_t i = 0; i < numbers.size(); i += 2) polygon.emplace_back(numbers[i], numbers[i + 1]);
  return polygon;
}

}  // namespace

void check_zone(const Zone& zone) {
  if (zone.name.empty() && !zone.excluded) throw Error("a zone needs a name");
  if (zone.polygon.size() < 3 || zone.polygon.size() > kMaxZoneCorners) {
    fail(zone.name, fmt::format("it needs from 3 to {} corners", kMaxZoneCorners));
  }
  for (const cv::Point2f& corner : zone.polygon) {
    if (!(corner.x >= 0 && corner.x <= 1 && corner.y >= 0 && corner.y <= 1)) {
      fail(zone.name, fmt::format("the corner {},{} is outside the frame; corners are fractions of "
                                  "its width and height, such as 0.25,0.8",
                                  corner.x, corner.y));
    }
  }
  if (cv::contourArea(zone.polygon) < 1e-7) {
    fail(zone.name, "it has no area; list its corners in order around it");
  }
}

std::vector<Zone> parse_zones(std::string_view text) {
  std::vector<Zone> zones;
  while (!text.empty()) {
    std::string_view entry = trimmed(take_until(text, ";"));
    if (entry.empty()) continue;
    if (zones.size() == kMaxZones) throw Error(fmt::format("more than {} zones", kMaxZones));
    if (entry.find('=') == std::string_view::npos) fail(entry, "expected NAME=x,y x,y x,y");
    Zone& zone = zones.emplace_back();
    zone.excluded = entry.starts_with('!');
    if (zone.excluded) entry.remove_prefix(1);
    zone.name = unescaped(trimmed(take_until(entry, "=")));
    zone.polygon = parse_polygon(zone.name, entry);
    check_zone(zone);
  }
  return zones;
}

std::string zones_text(const std::vector<Zone>& zones) {
  std::string text;
  for (const Zone& zone : zones) {
    text += fmt::format("{}{}{}", text.empty() ? "" : "; ", zone.excluded ? "!" : "",
                        escaped(zone.name));
    char before = '=';
    for (const auto& corner : zone.polygon) {
      text += fmt::format("{}{},{}", std::exchange(before, ' '), corner.x, corner.y);
    }
  }
  return text;
}

}  // namespace agelens
