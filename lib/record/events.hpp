#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "record/record.hpp"

namespace agelens {

enum class EventType : uint8_t { kNew, kUpdate, kEnd };

enum class EndReason : uint8_t {
  kLeft,     ///< The face is no longer followed.
  kEos,      ///< The stream ended.
  kFlush,    ///< A seek or another flush.
  kStop,     ///< The pipeline was stopped.
  kRestart,  ///< Another stream, position or picture size began.
  kLost,     ///< The camera went away.
};

/// A step in the life of a track. Times that the stream does not give are absent.
struct Event {
  EventType type = EventType::kNew;
  std::string source;
  TrackId track = 0;
  std::optional<double> start;       ///< The earliest `pts` at which the face was seen.
  std::optional<double> end;         ///< The latest. Only in `end` events.
  std::optional<double> pts;         ///< Of the frame in which the face was last seen.
  std::optional<double> utc;         ///< Likewise.
  double duration = 0;               ///< Seconds from the first sight to the last; never negative.
  std::optional<EndReason> reason;   ///< Only in `end` events.
  std::vector<std::string> zones;    ///< Where the face was last seen.
  std::vector<std::string> entered;  ///< Every zone that it has been in.
  std::optional<Age> age;            ///< Its `instant` is not published.
};

/// Derives events from consecutive records, of any number of sources. Each `new` gets exactly one
/// `end`, provided that the owner calls `close` at last. Records may be missing in between.
class EventDeriver {
 public:
  /// `end` for the source's tracks that are gone, then `new` and `update` in the order of `faces`.
  [[nodiscard]] std::vector<Event> observe(const FrameRecord& record,
                                           EndReason reason = EndReason::kLeft);

  /// Ends every open track.
  [[nodiscard]] std::vector<Event> close(EndReason reason);

 private:
  struct Track {
    Event state;
    double first_clock = 0;
    std::optional<Age> announced;
  };
  static bool absorb(Track& track, const Face& face, const FrameRecord& record);

  std::map<std::string, std::map<TrackId, Track>> sources_;
};

}  // namespace agelens
