#pragma once

#include <opencv2/core/types.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace agelens {

inline constexpr size_t kMaxZones = 256;
inline constexpr size_t kMaxZoneCorners = 1024;

/// A named part of the picture. Several polygons may share a name.
struct Zone {
  std::string name;                  ///< Any text. An exclusion needs none.
  std::vector<cv::Point2f> polygon;  ///< In fractions of the frame, from its top left.
  bool excluded = false;             ///< Faces here are not reported: a poster, a screen.

  bool operator==(const Zone&) const = default;
};

/// Throws Error, naming the zone and the cause, unless it has a name and an area within the frame.
void check_zone(const Zone& zone);

/// Reads and checks the text of the `zones` property:
///
///     till=0.1,0.2 0.5,0.2 0.5,0.9 0.1,0.9; !poster=0.8,0 1,0 1,0.3 0.8,0.3
///
/// `!` marks an exclusion. In a name, `%3B` stands for the byte 0x3B, and so on. Throws Error.
std::vector<Zone> parse_zones(std::string_view text);

/// The inverse of `parse_zones`, whatever the names hold.
std::string zones_text(const std::vector<Zone>& zones);

}  // namespace agelens
