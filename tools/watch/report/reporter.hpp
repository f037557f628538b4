#pragma once

#include <mutex>

#include "record/events.hpp"
#include "watch/camera/camera.hpp"
#include "watch/report/alerter.hpp"
#include "watch/report/outputs.hpp"
#include "watch/report/topics.hpp"

namespace agelens::watch {

/// A camera's state, and its totals since the start.
struct Health {
  bool online = false;
  uint64_t losses = 0;
  uint64_t tracks = 0;
  uint64_t alerts = 0;
  double cpu_seconds = 0;  ///< Of decoding and analysis.
};

/// Turns what one camera sees into events, alerts, counts and retained state. Thread-safe.
class Reporter : public CameraObserver {
 public:
  /// All three must outlive it.
  Reporter(const Config& config, const CameraConfig& camera, Outputs& outputs);

  void seen(const AnalysedFrame& frame) override;
  void lost(const Loss& loss) override;
  /// Ends every track, and ignores the camera from then on.
  void close();

  [[nodiscard]] Health health() const;

 private:
  void end_tracks(EndReason reason);
  void report(const std::vector<Event>& events);
  void report(const Alert& alert, const FrameRecord& record);
  void retain_state();

  const Config& config_;
  const CameraConfig& camera_;
  Outputs& outputs_;
  const CameraTopics topics_;

  mutable std::mutex mutex_;
  EventDeriver deriver_;
  Alerter alerter_;
  Health health_;
  int open_tracks_ = 0;
  std::vector<int> retained_;  ///< What `retain_state` last published.
  std::string last_cause_;
  bool closed_ = false;
};

}  // namespace agelens::watch
