#include "watch/report/reporter.hpp"

#include <fmt/core.h>

#include <ctime>
#include <utility>

#include "record/json.hpp"
#include "watch/log.hpp"
#include "watch/report/messages.hpp"

namespace agelens::watch {
namespace {

/// The CPU time that this thread has used since it last asked.
double cpu_lap() {
  thread_local double before = 0;
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  const double now = used.tv_sec + used.tv_nsec * 1e-9;
  return now - std::exchange(before, now);
}

}  // namespace

Reporter::Reporter(const Config& config, const CameraConfig& camera, Outputs& outputs)
    : config_(config),
      camera_(camera),
      outputs_(outputs),
      topics_(config.mqtt ? config.mqtt->topic : "", camera.name),
      alerter_(camera.alert_after) {
  if (outputs.mqtt && config.mqtt && config.mqtt->home_assistant) {
    for (const auto& [topic, payload] : discovery(*config.mqtt, camera, config.counts_only)) {
      outputs.mqtt->retain(topic, payload);
    }
  }
  retain_state();
}

void Reporter::seen(const AnalysedFrame& frame) {
  const FrameRecord& record = frame.record;
  std::unique_lock lock(mutex_);
  if (closed_) return;
  const bool returned = !std::exchange(health_.online, true);
  last_cause_.clear();
  health_.cpu_seconds += cpu_lap();
  report(deriver_.observe(record));
  for (const Alert& alert : alerter_.observe(record)) report(alert, record);
  retain_state();
  lock.unlock();
  if (returned) log(fmt::format("{}: online, {}x{}", camera_.name, record.width, record.height));
}

void Reporter::lost(const Loss& loss) {
  std::unique_lock lock(mutex_);
  if (closed_) return;
  health_.losses += health_.online ? 1 : 0;
  end_tracks(EndReason::kLost);
  const bool news = std::exchange(last_cause_, loss.cause) != loss.cause;
  lock.unlock();
  if (news) log(fmt::format("{}: offline: {}: {}", camera_.name, camera_.url.shown, loss.cause));
}

void Reporter::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  end_tracks(EndReason::kStop);
}

Health Reporter::health() const {
  const std::scoped_lock lock(mutex_);
  return health_;
}

void Reporter::end_tracks(EndReason reason) {
  health_.online = false;
  report(deriver_.close(reason));
  alerter_.reset();
  retain_state();
}

void Reporter::report(const std::vector<Event>& events) {
  for (const Event& event : events) {
    if (event.type == EventType::kNew) {
      ++open_tracks_;
      ++health_.tracks;
    } else if (event.type == EventType::kEnd) {
      --open_tracks_;
      if (outputs_.counts) outputs_.counts->add(event);
    }
    if (config_.counts_only) continue;
    const std::string line = to_json(event);
    if (outputs_.events) outputs_.events->add(line);
    if (outputs_.mqtt) outputs_.mqtt->publish(topics_.events(), line);
  }
}

void Reporter::report(const Alert& alert, const FrameRecord& record) {
  ++health_.alerts;
  const std::string line = alert_json(alert, record, camera_.age_limit);
  if (outputs_.events) outputs_.events->add(line);
  if (outputs_.mqtt && config_.mqtt) {
    const std::chrono::milliseconds lifetime(static_cast<int>(1000 * config_.mqtt->alert_expiry));
    outputs_.mqtt->publish_urgent(topics_.alerts(), line, lifetime);
  }
}

void Reporter::retain_state() {
  if (!outputs_.mqtt) return;
  std::vector<int> state = {health_.online, open_tracks_};
  for (const auto& [zone, seconds] : camera_.alert_after) state.push_back(alerter_.active(zone));
  if (std::exchange(retained_, state) == state) return;

  outputs_.mqtt->retain(topics_.available(), health_.online ? "online" : "offline");
  if (config_.counts_only) return;
  outputs_.mqtt->retain(topics_.faces(), std::to_string(open_tracks_));
  for (const auto& [zone, seconds] : camera_.alert_after) {
    outputs_.mqtt->retain(topics_.alerting(zone), alerter_.active(zone) ? "ON" : "OFF");
  }
}

}  // namespace agelens::watch
