#pragma once

#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "watch/report/reporter.hpp"

namespace httplib {
class Server;
}

namespace agelens::watch {

struct CameraReading {
  std::string name;
  Health health;
  Load load;
};

/// Prometheus's text format. With `counts_only` it tells nothing of who was seen.
std::string metrics_text(const std::vector<CameraReading>& cameras, const Outputs& outputs,
                         bool counts_only);

/// Serves /metrics from threads of its own.
class MetricsServer {
 public:
  /// Throws Error if it cannot listen.
  MetricsServer(const MetricsConfig& config, std::function<std::string()> text);
  ~MetricsServer();
  MetricsServer(const MetricsServer&) = delete;
  MetricsServer& operator=(const MetricsServer&) = delete;

 private:
  std::unique_ptr<httplib::Server> server_;
  std::atomic<bool> finished_ = false;
  std::jthread thread_;
};

}  // namespace agelens::watch
