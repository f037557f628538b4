#pragma once

#include <gst/check/gstharness.h>
#include <gst/video/video.h>

#include <opencv2/core.hpp>
#include <string>
#include <vector>

#include "base/owned.hpp"
#include "meta/age_meta.hpp"
#include "record/events.hpp"

// A program that links this fails on any GLib warning, and on any object that the leaks tracer
// finds alive at its end.

namespace agelens::testing {

/// GStreamer's own is static, which would make Buffer another type in each file.
inline void unref_buffer(GstBuffer* buffer) {
  gst_buffer_unref(buffer);
}
using Buffer = Owned<GstBuffer, unref_buffer>;

/// In frames this small, the default would also seek faces of 9 pixels, which are anyone's guess.
inline const std::string kDetect = "agefacedetect name=detect min-size=48";
inline const std::string kChain = kDetect + " ! agefocus name=focus ! ageestimate name=estimate";

struct Video {
  std::string format = "GRAY8";
  cv::Size size{320, 240};
  int fps = 25;
  std::string more;  ///< Further fields of the caps, after a comma.

  [[nodiscard]] std::string caps() const;
  [[nodiscard]] GstVideoInfo info() const;
};

/// A grey or BGR picture of the video's size, in its format.
Buffer buffer_of(const cv::Mat& picture, const Video& video);
/// The reverse, in BGR.
cv::Mat picture_of(GstBuffer* buffer, const Video& video);

/// Throws if there is none.
FrameRecord record_of(const Buffer& buffer);
/// Throws unless the record has exactly one.
Face only_face(const FrameRecord& record);
/// Throws unless the face has one.
Age age_of(const Face& face);

/// A 320x240 record of made-up faces, with tracks from 1.
FrameRecord record_with(const std::vector<cv::Rect2f>& boxes);

/// What a bus has carried.
struct Messages {
  std::vector<Event> events;
  std::vector<std::string> warnings;
  std::vector<std::string> errors;

  void drain(GstBus* bus);
  /// Each `new` and `end`, as in "new end:eos".
  [[nodiscard]] std::string lives() const;
};

/// Elements in a GstHarness, fed one frame at a time on the test's own thread.
class Harness {
 public:
  explicit Harness(const std::string& description = kChain, const Video& video = {});
  ~Harness();
  Harness(const Harness&) = delete;
  Harness& operator=(const Harness&) = delete;

  void set_video(const Video& video);
  /// The next frame will have this timestamp.
  void set_time(double seconds) { next_pts_ = static_cast<GstClockTime>(seconds * GST_SECOND); }

  /// Gives a buffer the next timestamp.
  Buffer stamped(Buffer buffer);
  Buffer frame(const cv::Mat& picture) { return stamped(buffer_of(picture, video_)); }
  /// What comes out; null if nothing does.
  Buffer push(Buffer buffer);
  /// The record of the last of `frames` copies.
  FrameRecord show(const cv::Mat& picture, int frames = 1);

  void send(GstEvent* event);
  /// With a new segment from 0.
  void flush();
  void set_state(GstState state);
  /// Asks as upstream would. The caller owns the answer.
  GstQuery* query_allocation();

  /// Borrowed.
  GstElement* element(const char* name);
  void set(const char* name, const char* property, const std::string& value);
  uint64_t stat(const char* name, const char* field);
  const Messages& messages();

  [[nodiscard]] GstHarness* raw() const { return harness_; }
  [[nodiscard]] GstFlowReturn flow() const { return flow_; }

 private:
  GstHarness* harness_;
  GstBus* bus_ = gst_bus_new();
  Video video_;
  GstClockTime next_pts_ = 0;
  GstFlowReturn flow_ = GST_FLOW_OK;
  Messages messages_;
};

/// Plays a whole pipeline to its end or first error, and stops it.
Messages play(const std::string& description);

}  // namespace agelens::testing
