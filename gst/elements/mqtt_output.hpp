#pragma once

#include <string>
#include <vector>

#include "host/properties.hpp"
#include "publish/mqtt_client.hpp"
#include "record/events.hpp"

namespace agelens {

/// agepublish's events on their way to a broker. Trouble with the broker is a warning on the bus.
class MqttOutput {
 public:
  static std::vector<Property> properties();

  /// Throws Error for wrong settings.
  MqttOutput(GstElement* element, const PropertyValues& settings);

  void publish(const Event& event, std::string json);
  /// Warns once of each new problem.
  void watch();
  /// Waits briefly for the broker, and warns of what it has not got.
  void finish();

  [[nodiscard]] const MqttStatus& status() const { return status_; }

 private:
  GstElement* element_;
  std::string topic_;
  MqttClient client_;
  MqttStatus status_;
  std::string reported_;
};

}  // namespace agelens
