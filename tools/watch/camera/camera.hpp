#pragma once

#include <thread>

#include "watch/camera/feed.hpp"

namespace agelens::watch {

/// Hears of one camera. Calls come from several threads, one at a time.
class CameraObserver {
 public:
  virtual ~CameraObserver() = default;
  virtual void seen(const AnalysedFrame& frame) = 0;
  /// After each connection and each failed attempt.
  virtual void lost(const Loss& loss) = 0;
};

/// Keeps one camera connected, on a thread of its own, so that its trouble touches no other.
class Camera {
 public:
  /// `config` and `observer` must outlive it. Connecting costs as much as dozens of frames, so
  /// cameras that start together take turns, from 0.
  Camera(const CameraConfig& config, CameraObserver& observer, size_t turn = 0);

  /// Returns at once; the destructor waits. The observer may still be called until then.
  void stop() { thread_.request_stop(); }

  [[nodiscard]] Load load() const { return shedder_.load(); }
  /// How many connections and attempts are over and freed.
  [[nodiscard]] uint64_t attempts() const { return attempts_; }

 private:
  void run(size_t turn, const std::stop_token& stop);
  Loss connect(const std::string& password, bool last_password, const std::stop_token& stop);

  const CameraConfig& config_;
  CameraObserver& observer_;
  Shedder shedder_;
  std::atomic<uint64_t> attempts_ = 0;
  std::jthread thread_;
};

/// Seconds to wait before connecting again.
class Backoff {
 public:
  /// `lasted` is how long the attempt gave frames.
  double after(const Loss& loss, double lasted);

 private:
  double pause_ = 0;
};

}  // namespace agelens::watch
