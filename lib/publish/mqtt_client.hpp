#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <thread>

#include "publish/broker.hpp"

namespace agelens {

struct MqttSettings {
  Broker broker;
  /// Unless empty: retains "online" while connected, and "offline" after a stop or as last will.
  std::string availability_topic;
  size_t queue_bytes = 8 << 20;
};

struct MqttStatus {
  bool connected = false;
  std::string problem;  ///< Why not, naming the broker; empty until an attempt has failed.
  uint64_t queued = 0;  ///< Not yet acknowledged.
  uint64_t sent = 0;
  uint64_t dropped = 0;  ///< Pushed out of a full queue, or not acceptable to the broker.
  uint64_t expired = 0;
};

/// Publishes from its own thread, at least once and in order, and reconnects for ever. Only
/// `flush` and the destructor wait for the network. Thread-safe.
class MqttClient {
 public:
  /// Throws Error for wrong settings. An absent broker is not one: see `status`.
  explicit MqttClient(MqttSettings settings);
  /// Spends at most two seconds on what is still queued.
  ~MqttClient();
  MqttClient(const MqttClient&) = delete;
  MqttClient& operator=(const MqttClient&) = delete;

  void publish(std::string topic, std::string payload);
  /// Goes ahead of the queue, but is given up once `lifetime` has passed.
  void publish_urgent(std::string topic, std::string payload, std::chrono::milliseconds lifetime);
  /// Sets a topic's retained value, which is sent when it changes and after each reconnection.
  void retain(std::string topic, std::string payload);

  /// Waits until the broker has everything, a connection fails or `timeout` passes.
  MqttStatus flush(std::chrono::milliseconds timeout);
  [[nodiscard]] MqttStatus status() const;

 private:
  class Courier;
  std::shared_ptr<Courier> courier_;
  std::thread thread_;
};

}  // namespace agelens
