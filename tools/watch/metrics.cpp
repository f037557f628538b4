#include "watch/metrics.hpp"

#include <fmt/core.h>
#include <httplib.h>

#include "base/error.hpp"

namespace agelens::watch {
namespace {

std::string label(const std::string& name) {
  std::string text;
  for (const char letter : name) {
    if (letter == '\\' || letter == '"') text += '\\';
    text += letter;  // Names hold no line feed.
  }
  return text;
}

std::string heading(std::string_view name, std::string_view help) {
  return fmt::format("# HELP agelens_{0} {1}\n# TYPE agelens_{0} {2}\n", name, help,
                     name.ends_with("_total") ? "counter" : "gauge");
}

}  // namespace

std::string metrics_text(const std::vector<CameraReading>& cameras, const Outputs& outputs,
                         bool counts_only) {
  std::string text;
  const auto each = [&](const char* name, const char* help, auto part, auto field) {
    text += heading(name, help);
    for (const CameraReading& camera : cameras) {
      text += fmt::format("agelens_{}{{camera=\"{}\"}} {}\n", name, label(camera.name),
                          +(camera.*part.*field));
    }
  };
  const auto one = [&](const char* name, const char* help, uint64_t value) {
    text += heading(name, help) + fmt::format("agelens_{} {}\n", name, value);
  };

  constexpr auto kHealth = &CameraReading::health;
  constexpr auto kLoad = &CameraReading::load;
  each("camera_up", "Whether frames are arriving.", kHealth, &Health::online);
  each("camera_losses_total", "Times that the camera went offline.", kHealth, &Health::losses);
  each("camera_frames_received_total", "Frames received.", kLoad, &Load::received);
  each("camera_frames_analysed_total", "Frames analysed.", kLoad, &Load::analysed);
  each("camera_frames_shed_total", "Frames skipped to catch up.", kLoad, &Load::shed);
  each("camera_lag_seconds", "How long the latest frame waited.", kLoad, &Load::lag);
  each("camera_cpu_seconds_total", "CPU time of decoding and analysis.", kHealth,
       &Health::cpu_seconds);
  if (!counts_only) {
    each("camera_tracks_total", "Tracks begun.", kHealth, &Health::tracks);
    each("camera_alerts_total", "Alerts raised.", kHealth, &Health::alerts);
  }
  if (outputs.mqtt) {
    const MqttStatus status = outputs.mqtt->status();
    one("mqtt_up", "Whether the broker is connected.", status.connected);
    one("mqtt_queued", "Messages that wait for the broker.", status.queued);
    one("mqtt_sent_total", "Messages that the broker acknowledged.", status.sent);
    one("mqtt_dropped_total", "Messages lost to a full queue or refused.", status.dropped);
    one("mqtt_expired_total", "Alerts that grew stale in the queue.", status.expired);
  }
  one("files_up", "Whether events and counts can be saved.", !outputs.disk_trouble());
  one("files_dropped_total", "Events and counts lost because they could not be saved.",
      (outputs.events ? outputs.events->dropped() : 0) +
          (outputs.counts ? outputs.counts->dropped() : 0));
  return text;
}

MetricsServer::MetricsServer(const MetricsConfig& config, std::function<std::string()> text)
    : server_(std::make_unique<httplib::Server>()) {
  server_->new_task_queue = [] { return new httplib::ThreadPool(2); };
  server_->set_keep_alive_max_count(1).set_keep_alive_timeout(2).set_read_timeout(2);
  server_->set_payload_max_length(0);
  // The library's default, SO_REUSEPORT, would let two processes share the port unawares.
  server_->set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  });
  server_->Get("/metrics", [text = std::move(text)](const auto& /*request*/, auto& response) {
    response.set_content(text(), "text/plain; version=0.0.4; charset=utf-8");
  });
  if (!server_->bind_to_port(config.address, config.port)) {
    throw Error(fmt::format("metrics cannot be served on {} port {}: {}", config.address,
                            config.port, std::generic_category().message(errno)));
  }
  thread_ = std::jthread([this] {
    server_->listen_after_bind();
    finished_ = true;
  });
}

MetricsServer::~MetricsServer() {
  // `stop` does nothing to a server that has not begun.
  while (!server_->is_running() && !finished_) std::this_thread::yield();
  server_->stop();
}

}  // namespace agelens::watch
