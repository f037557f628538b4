#include "watch/report/messages.hpp"

#include <fmt/core.h>
#include <glib.h>

#include <nlohmann/json.hpp>

#include "record/json.hpp"
#include "watch/report/topics.hpp"

namespace agelens::watch {
namespace {

using Json = nlohmann::ordered_json;

/// Home Assistant's ids allow letters, digits, `_` and `-`. The last is left to join names.
std::string identifier(const std::string& name) {
  std::string id;
  for (const unsigned char byte : name) {
    id += g_ascii_isalnum(byte) ? std::string(1, byte) : fmt::format("_{:02x}", byte);
  }
  return id;
}

}  // namespace

std::string alert_json(const Alert& alert, const FrameRecord& record, double age_limit) {
  const Json event = Json::parse(to_json(Event{.utc = record.utc, .age = alert.face->age}));
  return Json{{"type", "alert"},       {"source", record.source}, {"track", alert.face->track},
              {"zone", alert.zone},    {"utc", event.at("utc")},  {"age_limit", age_limit},
              {"age", event.at("age")}}
      .dump();
}

std::map<std::string, std::string> discovery(const MqttConfig& mqtt, const CameraConfig& camera,
                                             bool counts_only) {
  const CameraTopics topics(mqtt.topic, camera.name);
  const std::string device = identifier(mqtt.topic) + '-' + identifier(camera.name);
  const Json process = {{"topic", availability_topic(mqtt.topic)}};
  const Json both = Json::array({process, {{"topic", topics.available()}}});

  std::map<std::string, std::string> messages;
  const auto add = [&](const char* component, const std::string& object, Json entity) {
    entity["unique_id"] = device + '-' + object;
    entity["availability_mode"] = "all";
    entity["device"] = {{"identifiers", Json::array({device})},
                        {"name", camera.name},
                        {"model", "agelens"},
                        {"sw_version", AGELENS_VERSION}};
    messages[fmt::format("{}/{}/{}/{}/config", mqtt.discovery_prefix, component, device, object)] =
        entity.dump();
  };

  add("binary_sensor", "camera",
      {{"name", "Camera"},
       {"state_topic", topics.available()},
       {"payload_on", "online"},
       {"payload_off", "offline"},
       {"device_class", "connectivity"},
       {"entity_category", "diagnostic"},
       {"availability", Json::array({process})}});
  if (counts_only) return messages;

  add("sensor", "faces",
      {{"name", "Faces"},
       {"state_topic", topics.faces()},
       {"state_class", "measurement"},
       {"availability", both}});
  for (const auto& [zone, seconds] : camera.alert_after) {
    add("binary_sensor", "zone-" + identifier(zone),
        {{"name", "Check age: " + zone},
         {"state_topic", topics.alerting(zone)},
         {"availability", both}});
  }
  if (!camera.alert_after.empty()) {
    add("event", "alert",
        {{"name", "Alert"},
         {"state_topic", topics.alerts()},
         {"event_types", Json::array({"alert"})},
         {"value_template", R"({"event_type": "alert", "zone": {{ value_json.zone | tojson }}})"},
         {"qos", 1},
         {"availability", both}});
  }
  return messages;
}

}  // namespace agelens::watch
