#include "elements/mqtt_output.hpp"

#include <fmt/format.h>

#include "host/stage.hpp"
#include "publish/password.hpp"
#include "publish/topic.hpp"

namespace agelens {
namespace {

constexpr std::string_view kSourceMark = "{source}";

MqttSettings client_settings(const PropertyValues& settings) {
  check_topic(settings.text("topic"));
  MqttSettings mqtt{.broker = Broker::at(settings.text("address")),
                    .availability_topic = settings.text("availability-topic")};
  mqtt.broker.user = settings.text("mqtt-user");
  mqtt.broker.ca_file = settings.text("mqtt-ca-file");
  mqtt.broker.client_id = settings.text("mqtt-client-id");
  if (const std::string path = settings.text("mqtt-password-file"); !path.empty()) {
    mqtt.broker.password = read_password(path);
  }
  return mqtt;
}

Property text_property(const char* name, const char* description, const char* usual = nullptr) {
  return {g_param_spec_string(name, name, description, usual, kFixed)};
}

}  // namespace

std::vector<Property> MqttOutput::properties() {
  return {
      text_property("address",
                    "The MQTT broker that gets the events: 'host[:port]', or 'mqtts://host[:port]' "
                    "for verified TLS. A slow or absent broker never stalls the video"),
      text_property("topic", "The events' MQTT topic, in which {source} stands for their source",
                    "agelens/{source}/events"),
      text_property("availability-topic",
                    "An MQTT topic that retains 'online', and 'offline' after a stop or a crash"),
      text_property("mqtt-user", "The user's name at the broker"),
      text_property("mqtt-password-file", "A file whose one line is that user's password"),
      text_property("mqtt-ca-file",
                    "The authority that signed the broker's certificate. Unset: the system's"),
      text_property("mqtt-client-id", "The MQTT client id. Unset: a random one")};
}

MqttOutput::MqttOutput(GstElement* element, const PropertyValues& settings)
    : element_(element), topic_(settings.text("topic")), client_(client_settings(settings)) {}

void MqttOutput::publish(const Event& event, std::string json) {
  std::string topic = topic_;
  if (const size_t at = topic.find(kSourceMark); at != std::string::npos) {
    topic.replace(at, kSourceMark.size(), topic_level(event.source));
  }
  client_.publish(std::move(topic), std::move(json));
}

void MqttOutput::watch() {
  status_ = client_.status();
  if (status_.connected) reported_.clear();
  if (status_.connected || status_.problem.empty() || status_.problem == reported_) return;
  reported_ = status_.problem;
  post_warning(element_, reported_);
}

void MqttOutput::finish() {
  status_ = client_.flush(std::chrono::seconds(2));
  if (status_.queued == 0) return;
  post_warning(element_, fmt::format("{} events have not reached the broker. {}", status_.queued,
                                     status_.problem));
}

}  // namespace agelens
