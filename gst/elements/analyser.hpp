#pragma once

#include <optional>

#include "host/stage.hpp"
#include "meta/age_meta.hpp"
#include "meta/analytics.hpp"
#include "track/follower.hpp"

namespace agelens {

/// The record on a frame, unless it describes a picture of another size.
std::optional<FrameRecord> record_on(const Frame& frame);

Property model_property(const char* description);
Property source_property();

/// What the three stages that read pixels share.
class Analyser : public Stage {
 public:
  Analyser(GstElement* element, const PropertyValues& settings);

 protected:
  /// The record of a frame in which nothing has been found yet. Call it once a frame.
  FrameRecord begin_record(const Frame& frame, const Moment& moment);

  /// Puts a record that this stage began on its frame.
  void attach(const Frame& frame, const FrameRecord& record);

  /// Calls `action` with the frame's luma in square pixels, and `record` in those for the while.
  template <class Action>
  void in_square_pixels(Frame& frame, FrameRecord& record, Action action) {
    action(squared(frame, record));
    restore(frame, record);
  }

  /// A GAP-flagged buffer repeats the picture before it. If this is one, and that picture was
  /// analysed a moment ago, returns its record.
  [[nodiscard]] const FrameRecord* repeated(const Frame& frame, const Moment& moment) const;
  void remember(FrameRecord record, const Moment& moment);
  void forget() { analysed_ = {}; }

 private:
  Luma squared(Frame& frame, FrameRecord& record);
  static void restore(const Frame& frame, FrameRecord& record);

  std::string source_;
  int64_t frames_ = 0;
  AnalyticsMirror mirror_;
  cv::Mat squared_;
  FrameRecord analysed_;
  double analysed_at_ = 0;
};

/// A stage that adds to the faces on a buffer: ours, or else another detector's, which it follows.
class Annotator : public Analyser {
 public:
  Annotator(GstElement* element, const PropertyValues& settings, Part part)
      : Analyser(element, settings), part_(part) {}

  void process(Frame& frame, const Moment& moment) final;
  void interrupt(EndReason reason) override;

 protected:
  /// Sets the part of each face that is this stage's.
  virtual void annotate(const Luma& luma, FrameRecord& record) = 0;
  /// Sees each finished record. Tracks that it lacks have ended for `reason`.
  virtual void report(const FrameRecord& /*record*/, EndReason /*reason*/) {}

 private:
  std::optional<FrameRecord> adopt(Frame& frame, const Moment& moment);

  Part part_;
  std::unique_ptr<Follower> follower_;  ///< From the first foreign face on.
  std::optional<std::string> last_source_;
};

}  // namespace agelens
