#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "publish/broker.hpp"
#include "zones/zones.hpp"

// What docs/configuration.md describes. Paths are already resolved and passwords already read.

namespace agelens::watch {

inline constexpr size_t kMaxCameras = 256;

struct CameraUrl {
  std::string location;  ///< Without user and password, but never shown: some paths hold a secret.
  std::string shown;     ///< For messages: the host and port, or the file.
  bool recording = false;  ///< `location` is the path of a file that stands in for a camera.
  std::string user;
  std::vector<std::string> passwords;  ///< At most two, to try in turn; see `parse_camera_url`.
};

struct CameraConfig {
  std::string name;
  CameraUrl url;
  std::string ca_file;
  bool udp = false;
  double timeout = 5;  ///< Seconds of silence that mean loss.

  std::vector<Zone> zones;
  std::map<std::string, double> alert_after;  ///< Seconds, for the zones that raise alerts.

  double age_limit = 0;  ///< 0 is none.
  std::optional<double> threshold;
  int min_size = 0;
  std::string model = "default";
};

struct MqttConfig {
  Broker broker;
  std::string topic = "agelens";
  bool home_assistant = false;
  std::string discovery_prefix = "homeassistant";
  double alert_expiry = 10;
};

struct CountsConfig {
  std::filesystem::path directory;
  std::vector<int> bands = {13, 18, 25, 35, 50, 65};  ///< Where each band but the first begins.
  std::string timezone;                               ///< Empty: the machine's.
};

struct MetricsConfig {
  std::string address = "127.0.0.1";
  int port = 0;
};

struct Config {
  std::vector<CameraConfig> cameras;
  std::optional<MqttConfig> mqtt;
  std::optional<std::filesystem::path> events_file;  ///< "-" is stdout.
  std::optional<CountsConfig> counts;
  bool counts_only = false;
  std::optional<MetricsConfig> metrics;
};

/// Throws an Error that names the file, the line and the cause, and never a password.
Config read_config(const std::filesystem::path& path);

}  // namespace agelens::watch
