#pragma once

#include <atomic>
#include <optional>

#include "publish/mqtt_client.hpp"
#include "watch/config/config.hpp"
#include "watch/report/event_file.hpp"
#include "watch/report/hourly_counts.hpp"

namespace agelens::watch {

/// Where results go. Cameras add to these without waiting; `tend` does what can block.
class Outputs {
 public:
  /// Throws Error if a file could never be written.
  explicit Outputs(const Config& config);

  /// Saves what is due, and logs trouble with the files and the broker when it begins and ends.
  void tend();
  /// Saves everything. Returns whether that worked.
  bool finish();

  [[nodiscard]] bool disk_trouble() const { return disk_trouble_; }

  std::optional<MqttClient> mqtt;
  std::optional<EventFile> events;
  std::optional<HourlyCounts> counts;

 private:
  void save(bool with_counts);
  void report_on_broker();

  std::string broker_name_;
  std::string broker_state_;
  std::string events_problem_;
  std::string counts_problem_;
  double counts_saved_at_ = 0;
  std::atomic<bool> disk_trouble_ = false;
};

/// Throws Error unless this user may write the configuration's files. Makes nothing.
void check_writable(const Config& config);

}  // namespace agelens::watch
