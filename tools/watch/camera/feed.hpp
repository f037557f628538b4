#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>

#include "record/record.hpp"
#include "watch/camera/loss.hpp"
#include "watch/camera/pipeline.hpp"
#include "watch/camera/shedder.hpp"
#include "watch/clock.hpp"

namespace agelens::watch {

/// Borrowed for the length of a call.
struct AnalysedFrame {
  /// Its `utc` is this machine's time when the frame arrived: cameras' clocks are often wrong.
  const FrameRecord& record;
  GstBuffer* buffer;
  GstPad* pad;  ///< Has the buffer's caps.
};

/// One connection to a camera, from its first packet to its loss.
class Feed {
 public:
  using Receiver = std::function<void(const AnalysedFrame&)>;

  /// Starts to connect. `receiver` runs on a streaming thread. Throws Error.
  Feed(const CameraConfig& camera, const std::string& password, Shedder& shedder,
       Receiver receiver);
  /// May take seconds, if the camera is slow to hang up.
  ~Feed();
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;

  /// Waits a moment for trouble: an error, the stream's end or silence. The receiver is not called
  /// again once a loss has been returned. Throws what the receiver has thrown.
  std::optional<Loss> watch();

 private:
  void filter(GstElement* element, const char* pad, bool (Feed::*passes)(GstPad*, GstBuffer*));
  bool on_arrival(GstPad* pad, GstBuffer* buffer);
  bool on_departure(GstPad* pad, GstBuffer* buffer);
  bool on_picture(GstPad* pad, GstBuffer* buffer);
  bool on_record(GstPad* pad, GstBuffer* buffer);
  std::optional<Loss> next_trouble();
  void mute();

  const CameraConfig& camera_;
  Shedder& shedder_;
  CameraPipeline pipeline_;
  const double started_at_ = steady_now();
  std::atomic<double> heard_at_ = 0;
  std::atomic<double> analysed_at_ = started_at_;

  std::mutex mutex_;
  Receiver receiver_;
};

}  // namespace agelens::watch
