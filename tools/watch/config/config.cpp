#include "watch/config/config.hpp"

#include <fmt/core.h>
#include <glib.h>

#include <algorithm>
#include <cmath>

#include "publish/password.hpp"
#include "publish/topic.hpp"
#include "watch/config/camera_url.hpp"
#include "watch/config/section.hpp"

namespace agelens::watch {
namespace {

namespace fs = std::filesystem;
using Keys = std::vector<std::string>;

constexpr int kVersion = 1;
constexpr size_t kMaxNameBytes = 80;  // Escaped threefold, it still fits a file's name.

Keys operator+(Keys a, const Keys& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

const Schema& schema() {
  static const Keys login = {"user", "password", "password_file", "password_env", "ca_file"};
  static const Keys shared =
      login + Keys{"transport", "timeout", "age_limit", "threshold", "min_size", "model"};
  static const Schema schema = {
      {"", {"version", "defaults", "camera", "mqtt", "events", "counts", "metrics"}},
      {"defaults", shared},
      {"camera", Keys{"name", "url", "zone", "exclusion"} + shared},
      {"camera.zone", {"name", "polygon", "alert_after"}},
      {"camera.exclusion", {"name", "polygon"}},
      {"mqtt", Keys{"address", "port", "topic", "client_id", "cert_file", "key_file",
                    "alert_expiry", "home_assistant", "discovery_prefix"} +
                   login},
      {"events", {"file"}},
      {"counts", {"directory", "bands", "timezone", "only"}},
      {"metrics", {"address", "port"}}};
  return schema;
}

std::string name_in(const Section& section) {
  std::string name = section.required_text("name");
  if (name.size() > kMaxNameBytes) {
    section.fail("name", fmt::format("must not be longer than {} bytes", kMaxNameBytes));
  }
  return name;
}

std::optional<std::string> password_in(const Section& section) {
  if (section.has("password") + section.has("password_file") + section.has("password_env") > 1) {
    section.fail("password", "give only one of password, password_file and password_env");
  }
  if (const auto file = section.path("password_file")) {
    return section.blame("password_file", [&] { return read_password(*file); });
  }
  if (const auto variable = section.text("password_env")) {
    const char* value = g_getenv(variable->c_str());
    // Its name is not quoted: people put the password itself there.
    if (value == nullptr || *value == '\0') {
      section.fail("password_env", "no environment variable of that name is set");
    }
    return value;
  }
  return section.text("password");
}

/// What [defaults] and [[camera]] both may hold.
void read_shared(const Section& section, CameraConfig& camera) {
  camera.url.user = section.text("user").value_or(camera.url.user);
  if (const auto password = password_in(section)) camera.url.passwords = {*password};
  camera.ca_file = section.path("ca_file").value_or(camera.ca_file);
  if (const auto transport = section.text("transport")) {
    camera.udp = g_ascii_strcasecmp(transport->c_str(), "udp") == 0;
    if (!camera.udp && g_ascii_strcasecmp(transport->c_str(), "tcp") != 0) {
      section.fail("transport", R"(must be "tcp" or "udp")");
    }
  }
  camera.timeout = section.number("timeout", 1, 600).value_or(camera.timeout);
  camera.age_limit = section.number("age_limit", 1, 100).value_or(camera.age_limit);
  if (section.has("threshold")) camera.threshold = section.number("threshold", 0.01, 1);
  camera.min_size = section.integer("min_size", 0, 4096).value_or(camera.min_size);
  if (const auto model = section.text("model")) {
    const bool is_path = model->find('/') != std::string::npos || model->ends_with(".agm");
    camera.model = is_path ? section.resolve(*model).string() : *model;
  }
}

void read_url(const Section& section, CameraUrl& settled) {
  const std::string text = section.required_text("url");
  CameraUrl url = section.blame("url", [&] { return parse_camera_url(text); });
  if ((!url.user.empty() && section.has("user")) ||
      (!url.passwords.empty() && password_in(section))) {
    section.fail("url", "holds a user or password, and so does another key of this camera");
  }
  if (url.user.empty()) url.user = settled.user;
  if (url.passwords.empty()) url.passwords = settled.passwords;
  if (url.recording) {
    url.location = section.resolve(url.location);
  } else if (const size_t at = url.location.find("{password}"); at != std::string::npos) {
    if (url.passwords.empty()) section.fail("url", "holds {password}, but no password is given");
    g_autofree char* escaped = g_uri_escape_string(url.passwords[0].c_str(), nullptr, FALSE);
    url.location.replace(at, url.location.find('}', at) + 1 - at, escaped);
  } else if (url.user.empty() && !url.passwords.empty()) {
    section.fail("user", "is missing, though the camera has a password");
  }
  settled = std::move(url);
}

void read_zone(const Section& section, bool excluded, CameraConfig& camera) {
  Zone zone{.name = excluded ? section.text("name").value_or("exclusion") : name_in(section),
            .excluded = excluded};
  const std::vector<double> corners = section.numbers("polygon", 2);
  for (size_t i = 0; i < corners.size(); i += 2) {
    zone.polygon.emplace_back(corners[i], corners[i + 1]);
  }
  section.blame("polygon", [&] { check_zone(zone); });
  if (camera.zones.size() == kMaxZones) {
    section.fail("polygon", fmt::format("a camera may have {} polygons at most", kMaxZones));
  }
  if (const auto seconds = section.number("alert_after", 0, 3600)) {
    if (camera.age_limit == 0) {
      section.fail("alert_after", "needs an age_limit, under [defaults] or under its [[camera]]");
    }
    if (camera.alert_after.emplace(zone.name, *seconds).first->second != *seconds) {
      section.fail("alert_after", "differs from that of an earlier zone of the same name");
    }
  }
  camera.zones.push_back(std::move(zone));
}

std::vector<CameraConfig> read_cameras(const Section& top, bool counts_only) {
  CameraConfig defaults;
  if (const auto section = top.section("defaults")) read_shared(*section, defaults);
  const std::vector<Section> sections = top.sections("camera");
  if (sections.empty() || sections.size() > kMaxCameras) {
    top.fail("camera", fmt::format("give from 1 to {} [[camera]] tables", kMaxCameras));
  }
  std::vector<CameraConfig> cameras;
  for (const Section& section : sections) {
    CameraConfig camera = defaults;
    camera.name = name_in(section);
    if (std::ranges::count(cameras, camera.name, &CameraConfig::name) > 0) {
      section.fail("name", "an earlier camera has this name");
    }
    read_shared(section, camera);
    read_url(section, camera.url);
    for (const Section& zone : section.sections("zone")) {
      if (counts_only && zone.has("alert_after")) {
        zone.fail("alert_after", "there are no alerts with only = true under [counts]");
      }
      read_zone(zone, false, camera);
    }
    for (const Section& zone : section.sections("exclusion")) read_zone(zone, true, camera);
    cameras.push_back(std::move(camera));
  }
  return cameras;
}

std::string topic_in(const Section& section, const std::string& key, const std::string& usual) {
  std::string topic = section.text(key).value_or(usual);
  if (topic.ends_with('/')) topic.pop_back();
  section.blame(key, [&] { check_topic(topic); });
  return topic;
}

MqttConfig read_mqtt(const Section& section) {
  MqttConfig mqtt;
  Broker& broker = mqtt.broker;
  const std::string address = section.required_text("address");
  broker = section.blame("address", [&] { return Broker::at(address); });
  broker.port = section.integer("port", 1, 65535).value_or(broker.port);
  broker.user = section.text("user").value_or("");
  broker.password = password_in(section).value_or("");
  broker.client_id = section.text("client_id").value_or("");
  broker.ca_file = section.path("ca_file").value_or("");
  broker.cert_file = section.path("cert_file").value_or("");
  broker.key_file = section.path("key_file").value_or("");
  section.blame("mqtt", [&] { broker.check(); });
  mqtt.topic = topic_in(section, "topic", mqtt.topic);
  mqtt.discovery_prefix = topic_in(section, "discovery_prefix", mqtt.discovery_prefix);
  mqtt.home_assistant = section.flag("home_assistant").value_or(false);
  mqtt.alert_expiry = section.number("alert_expiry", 0.1, 86400).value_or(mqtt.alert_expiry);
  return mqtt;
}

CountsConfig read_counts(const Section& section) {
  CountsConfig counts{.directory = section.resolve(section.required_text("directory"))};
  if (section.has("bands")) {
    counts.bands.clear();
    for (const double age : section.numbers("bands", 1)) {
      if (age == 0 && counts.bands.empty()) continue;
      if (age != std::floor(age) || age > 120 ||
          age <= (counts.bands.empty() ? 0 : counts.bands.back())) {
        section.fail("bands", "must be rising whole ages up to 120, such as [18, 25, 65]");
      }
      counts.bands.push_back(static_cast<int>(age));
    }
  }
  if (const auto name = section.text("timezone")) {
    // GLib would also take "UTC+2", and by POSIX's rule put it west of Greenwich.
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier(name->c_str());
    if (zone == nullptr || name->find_first_of("0123456789") != std::string::npos) {
      section.fail("timezone", R"(must be a name such as "Europe/Berlin" or "UTC")");
    }
    counts.timezone = *name;
  }
  return counts;
}

MetricsConfig read_metrics(const Section& section) {
  MetricsConfig metrics;
  metrics.address = section.text("address").value_or(metrics.address);
  if (!g_hostname_is_ip_address(metrics.address.c_str())) {
    section.fail("address", R"(must be an IP address without a port, such as "0.0.0.0")");
  }
  metrics.port = section.integer("port", 1, 65535).value_or(0);
  if (metrics.port == 0) section.fail("port", "is missing under [metrics]");
  return metrics;
}

/// Whether results would otherwise go nowhere. Under systemd, stdout is stored.
bool needs_stdout(const Config& config) {
  const auto alerts = [](const CameraConfig& camera) { return !camera.alert_after.empty(); };
  return !config.mqtt && (!config.counts || std::ranges::any_of(config.cameras, alerts));
}

fs::path read_events(const Section& section, const Config& config, const fs::path& own_file) {
  if (config.counts_only) {
    section.fail("file", "there are no events with only = true under [counts]");
  }
  const std::string name = section.required_text("file");
  if (name == "-") return name;
  fs::path file = section.resolve(name);
  const auto is = [&](const fs::path& input) {
    std::error_code absent;
    return fs::equivalent(file, input, absent);
  };
  if (is(own_file) || std::ranges::any_of(config.cameras, [&](const CameraConfig& camera) {
        return is(camera.url.location) || is(camera.model);
      })) {
    section.fail("file", "is one of the inputs");
  }
  return file;
}

}  // namespace

Config read_config(const fs::path& path) {
  const Section top = Section::read(path, schema());
  if (top.integer("version", 1, 1000).value_or(kVersion) > kVersion) {
    top.fail("version", fmt::format("this release reads version {}; upgrade agelens", kVersion));
  }
  top.check_keys();
  Config config;
  if (const auto section = top.section("counts")) {
    config.counts = read_counts(*section);
    config.counts_only = section->flag("only").value_or(false);
  }
  if (const auto section = top.section("mqtt")) config.mqtt = read_mqtt(*section);
  if (const auto section = top.section("metrics")) config.metrics = read_metrics(*section);
  config.cameras = read_cameras(top, config.counts_only);
  if (const auto section = top.section("events")) {
    config.events_file = read_events(*section, config, path);
  } else if (needs_stdout(config)) {
    config.events_file = "-";
  }
  return config;
}

}  // namespace agelens::watch
