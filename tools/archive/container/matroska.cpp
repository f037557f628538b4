#include "archive/container/matroska.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <optional>

namespace agelens {
namespace {

enum Id : uint32_t {
  kHeader = 0x1A45DFA3,
  kSegment = 0x18538067,
  kCluster = 0x1F43B675,
  kTracks = 0x1654AE6B,
  kTrack = 0xAE,
  kVideo = 0xE0,
  kProjection = 0x7670,
  kProjectionType = 0x7671,
  kYaw = 0x7673,
  kRoll = 0x7675,
};

/// A part of the file, less its header. It may reach past the end.
struct Element {
  uint64_t id;
  uint64_t start;
  std::optional<uint64_t> length;  ///< Unknown in a file that was written live.

  /// Where the next element is, or with no length its first child.
  [[nodiscard]] uint64_t end() const { return start + length.value_or(0); }
};

/// Nothing if no element starts there. One whose header is cut off has no length.
std::optional<Element> element_at(Headers& file, uint64_t at) {
  const auto width_at = [&](uint64_t place) {
    return std::countl_zero(static_cast<uint8_t>(file.number(place, 1))) + 1;
  };
  const int id_width = width_at(at);
  if (id_width > 4) return {};
  const uint64_t id = file.number(at, id_width);
  at += id_width;
  if (at >= file.size()) return Element{id, at + 1};
  const int width = width_at(at);
  if (width > 8) return {};
  const uint64_t unknown = (uint64_t{1} << 7 * width) - 1;
  const uint64_t length = file.number(at, width) & unknown;
  return Element{id, at + width, length == unknown ? std::nullopt : std::optional(length)};
}

double number_in(Headers& file, const Element& element) {
  if (element.length == 4) return std::bit_cast<float, uint32_t>(file.number(element.start, 4));
  return element.length == 8 ? std::bit_cast<double>(file.number(element.start, 8)) : 0;
}

}  // namespace

bool is_matroska(Headers& file) {
  return file.number(0, 4) == kHeader;
}

bool matroska_overruns(Headers& file) {
  uint64_t at = 0;
  while (const std::optional<Element> element = element_at(file, at)) {
    at = element->end();
    if (element->id == kSegment && element->length) break;
  }
  return at > file.size();
}

const char* matroska_direction(Headers& file) {
  double yaw = 0;
  double roll = 0;
  int videos = 0;
  uint64_t at = 0;
  while (const std::optional<Element> element = element_at(file, at)) {
    const uint64_t id = element->id;
    if (id == kCluster || (id == kVideo && ++videos > 1)) break;
    if (id == kProjectionType && file.number(element->start, 1) != 0) return "auto";  // A sphere.
    if (id == kYaw) yaw = number_in(file, *element);
    if (id == kRoll) roll = number_in(file, *element);
    const bool on_the_way =
        id == kSegment || id == kTracks || id == kTrack || id == kVideo || id == kProjection;
    at = on_the_way ? element->start : element->end();
  }
  // A yaw of 180 degrees mirrors the picture, and the roll then turns it anticlockwise.
  constexpr std::array kPlain = {"auto", "90l", "180", "90r"};
  constexpr std::array kMirrored = {"horiz", "ul-lr", "vert", "ur-ll"};
  const long quarters = std::abs(roll) <= 360 ? std::lround(roll / 90) + 4 : 0;
  return (std::abs(yaw) == 180 ? kMirrored : kPlain)[quarters % 4];
}

}  // namespace agelens
