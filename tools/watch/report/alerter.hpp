#pragma once

#include <map>
#include <string>
#include <vector>

#include "record/record.hpp"

namespace agelens::watch {

struct Alert {
  const Face* face;  ///< In the record that raised it.
  std::string zone;
};

/// Raises one alert a track, when someone not confidently over the limit has stayed in a zone.
///
/// A track's stay grows while it is seen in the zone without the verdict `over`, and shrinks as
/// fast while it has that verdict, so a moment's doubt about an adult raises nothing. It stands
/// still while the face is hidden, and starts again when the face is seen outside.
class Alerter {
 public:
  /// Seconds, by zone.
  explicit Alerter(std::map<std::string, double> alert_after) : after_(std::move(alert_after)) {}

  [[nodiscard]] std::vector<Alert> observe(const FrameRecord& record);
  void reset() { tracks_.clear(); }

  /// Whether someone who met the zone's condition is still there, and may still be under the limit.
  [[nodiscard]] bool active(const std::string& zone) const;

 private:
  struct Stay {
    double seconds = 0;
    bool met = false;
  };
  struct Track {
    std::map<std::string, Stay> stays;
    uint64_t seen_in = 0;  ///< The number of the record.
    bool alerted = false;
  };

  std::map<std::string, double> after_;
  std::map<TrackId, Track> tracks_;
  uint64_t records_ = 0;
  double clock_ = 0;
};

}  // namespace agelens::watch
