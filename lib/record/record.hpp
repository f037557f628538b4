#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "detect/detection.hpp"

namespace agelens {

using TrackId = uint64_t;

/// The main paper's five groups. The second and fourth lie where their neighbours overlap.
enum class BlurGroup : uint8_t {
  kBlurred,
  kMostlyBlurred,
  kSlightlyBlurred,
  kMostlyFocused,
  kFocused
};

struct Focus {
  float score = 0;  ///< 0 to 100.
  BlurGroup group = BlurGroup::kBlurred;
};

enum class Verdict : uint8_t { kUnder, kUnsure, kOver };

struct LimitCheck {
  float p_under = 0;
  Verdict verdict = Verdict::kUnsure;
};

struct Age {
  float years = 0;
  int low = 0;  ///< `low` to `high`, both included, holds the true age nine times in ten.
  int high = 0;
  float instant = 0;  ///< The latest single reading.
  int samples = 0;
  std::optional<LimitCheck> limit;  ///< Set when an age limit is.
};

/// A face in a record. Its box lies inside the frame; its landmarks may not.
struct Face : Detection {
  TrackId track = 0;  ///< From 1. In a still, the face's number.
  std::vector<std::string> zones;
  std::optional<Focus> focus;
  std::optional<float> quality;  ///< 0 to 1: how much an age read from this frame is worth.
  std::optional<Age> age;
};

/// All that is known of one frame. Each stage adds its part.
struct FrameRecord {
  std::string source;
  int64_t frame = 0;
  std::optional<double> pts;  ///< Seconds of stream time.
  std::optional<double> utc;  ///< Seconds since 1970.
  int width = 0;
  int height = 0;
  std::vector<Face> faces;

  // The rest passes between stages, and is not published.

  /// Seconds on a clock that never runs back, for measuring durations.
  double clock = 0;
  /// Every track that has not ended: those in `faces`, and those briefly lost.
  std::vector<TrackId> live;
  /// Where a face may be that `faces` leaves out: lost tracks, and finds not yet confirmed.
  std::vector<cv::Rect2f> doubtful;
};

/// Drops what a stage keeps for tracks that are no longer live.
template <class State>
void forget_ended(std::map<TrackId, State>& states, const FrameRecord& record) {
  std::erase_if(states, [&](const auto& entry) {
    return std::ranges::find(record.live, entry.first) == record.live.end();
  });
}

}  // namespace agelens
