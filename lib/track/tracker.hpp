#pragma once

#include <span>
#include <vector>

#include "record/record.hpp"
#include "track/appearance.hpp"

namespace agelens {

/// A face as it was seen in this frame.
struct Sighting : Detection {
  Appearance appearance;
};

struct Track {
  TrackId id = 0;        ///< 0 until it is confirmed.
  Sighting last;         ///< Smoothed.
  cv::Point2f velocity;  ///< Pixels a second.
  double born = 0;       ///< These three are times.
  double seen = 0;
  double sought = 0;  ///< By the networks.
  int sightings = 1;
  bool lost = false;
  bool steady = false;  ///< It was where it was expected, and clearly a face.
  bool due = true;      ///< It is sought in this frame, and lost unless sighted.

  /// Where it should be at that time.
  [[nodiscard]] Detection expected(double clock) const;
};

/// Joins sightings into tracks. It sees no pixels.
class Tracker {
 public:
  /// How long a hidden face keeps its id, in seconds.
  static constexpr double kPatience = 2.5;

  /// The caller chooses which of these are `due` before each update.
  std::span<Track> tracks() { return tracks_; }

  /// Takes this frame's sightings, one a face. Reads the record's source, clock and size, and sets
  /// its `faces`, `live` and `doubtful`. Sightings that are `trusted` are reported at once, as
  /// they are.
  void update(std::span<const Sighting> sightings, float threshold, bool trusted,
              FrameRecord& record);

  void reset() { tracks_.clear(); }
  [[nodiscard]] uint64_t confirmed() const { return confirmed_; }

 private:
  struct Pairing {
    float cost;
    size_t track;
    size_t sighting;
  };
  void match(std::span<const Sighting> sightings, float threshold, bool trusted, double clock);
  void report(FrameRecord& record) const;

  std::vector<Track> tracks_;
  std::vector<Pairing> pairings_;
  std::vector<bool> taken_;
  uint64_t confirmed_ = 0;
};

}  // namespace agelens
