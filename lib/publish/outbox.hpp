#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace agelens {

struct MqttMessage {
  using Clock = std::chrono::steady_clock;

  std::string topic;
  std::string payload;
  bool retained = false;
  std::optional<Clock::time_point> expires;
  int tries = 0;
};

/// What waits for the broker. Messages that expire go first, then retained values, then the rest,
/// each in order. Not thread-safe.
class Outbox {
 public:
  explicit Outbox(size_t max_bytes) : max_bytes_(max_bytes) {}

  /// A retained message replaces its topic's value and is never dropped. Others push out the
  /// oldest when the box is full.
  void add(MqttMessage message);
  /// Returns a message that was taken but not acknowledged. Give the newest first.
  void put_back(MqttMessage message);
  /// Marks all retained values as unsent: a broker that restarted may have lost them.
  void repeat_retained();
  void expire(MqttMessage::Clock::time_point now);
  std::optional<MqttMessage> take();

  [[nodiscard]] size_t size() const { return urgent_.size() + unsent_.size() + plain_.size(); }
  [[nodiscard]] uint64_t dropped() const { return dropped_; }
  [[nodiscard]] uint64_t expired() const { return expired_; }

 private:
  MqttMessage pop(std::deque<MqttMessage>& queue);
  void trim();

  size_t max_bytes_;
  size_t bytes_ = 0;
  std::deque<MqttMessage> urgent_;
  std::deque<MqttMessage> plain_;
  std::map<std::string, std::string> retained_;
  std::set<std::string> unsent_;
  uint64_t dropped_ = 0;
  uint64_t expired_ = 0;
};

}  // namespace agelens
