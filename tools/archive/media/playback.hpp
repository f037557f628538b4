#pragma once

#include <gst/video/video.h>

#include <atomic>
#include <functional>
#include <optional>
#include <string>

#include "archive/media/encoder.hpp"
#include "archive/media/recording.hpp"
#include "video/pipeline.hpp"

namespace agelens {

/// From now on SIGINT and SIGTERM end every Playback: a stream as if it were over, and a file with
/// a RunError. Another, two seconds or more later, kills the process.
void stop_on_signals();

/// One pass over a recording's first video: decoded, upright, progressive and with square pixels.
class Playback {
 public:
  /// The buffer may be replaced by a writable one.
  using FrameHandler = std::function<void(GstBuffer*&, const GstVideoInfo&)>;

  Playback(const Recording& recording, int decoder_threads);
  ~Playback() { pipeline_.stop(); }
  Playback(const Playback&) = delete;
  Playback& operator=(const Playback&) = delete;

  // Each of these adds the next step that the frames take.
  GstElement* then(const char* factory, Properties properties = {});
  /// Runs on a streaming thread, and may throw.
  void then(FrameHandler handler);
  /// The last step. The copy gets its name only if `run` returns.
  void write_copy(bool with_audio);

  /// Plays to the end, and tells `progress` now and then what share is done. Throws Error with the
  /// cause, and without the recording's name, or RunError.
  void run(const std::function<void(double)>& progress);

 private:
  void connect_decoder();
  [[nodiscard]] bool should_decode(const GstCaps* caps) const;
  void take_stream(GstPad* pad);
  void note_all_streams();
  void play(const std::function<void(double)>& progress);
  void note_missing_plugin(GstMessage* message);
  [[noreturn]] void explain(GstMessage* error) const;

  const Recording& recording_;
  Pipeline pipeline_;
  GstElement* decoder_;
  std::vector<GstElement*> steps_;
  std::optional<Encoder> encoder_;
  bool with_audio_ = false;
  std::atomic<bool> has_all_streams_ = false;
  std::atomic<bool> has_video_ = false;
  std::atomic<size_t> sound_tracks_ = 0;
  std::atomic<int64_t> frames_ = 0;
  std::atomic<int64_t> unread_frames_ = 0;  ///< Of further videos in the file.
  std::atomic<int64_t> position_ = 0;
  std::vector<char> opening_;  ///< The first bytes of a pipe.
  std::string missing_plugin_;
};

}  // namespace agelens
