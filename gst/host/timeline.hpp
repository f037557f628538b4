#pragma once

#include <gst/video/video.h>

#include <optional>

namespace agelens {

/// When a frame is, in seconds.
struct Moment {
  std::optional<double> pts;  ///< Stream time.
  std::optional<double> utc;  ///< Since 1970, by the sender's clock.
  double clock = 0;           ///< Follows running time, but never runs back.
  bool jumped = false;        ///< What came before says nothing about this frame.
};

/// Turns one stream's segments and timestamps, or their lack, into moments.
class Timeline {
 public:
  /// After this many seconds without a frame, the same place may hold another person.
  static constexpr double kLongestGap = 3;

  Moment next(GstBuffer* buffer, const GstSegment& segment, const GstVideoInfo& info);

  /// The next frame is compared with the last by stream time, which tells whether it follows on.
  void note_segment() { new_segment_ = true; }
  /// The next frame is not compared with the last.
  void forget();

  /// Whether a GAP event reaches so far past the last frame that its tracks are over.
  [[nodiscard]] bool outlasted_by(GstEvent* gap, const GstSegment& segment) const;

 private:
  [[nodiscard]] double longest_step() const;

  double clock_ = 0;
  double step_ = 0;  ///< Between the last two frames.
  std::optional<double> running_;
  std::optional<double> pts_;
  bool started_ = false;
  bool new_segment_ = false;
};

}  // namespace agelens
