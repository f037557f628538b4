#include "publish/outbox.hpp"

namespace agelens {
namespace {

size_t bytes_of(const MqttMessage& message) {
  return sizeof(message) + message.topic.size() + message.payload.size();
}

}  // namespace

void Outbox::add(MqttMessage message) {
  if (message.retained) {
    const auto [value, fresh] = retained_.try_emplace(message.topic);
    if (fresh || value->second != message.payload) unsent_.insert(message.topic);
    value->second = std::move(message.payload);
    return;
  }
  bytes_ += bytes_of(message);
  auto& queue = message.expires ? urgent_ : plain_;
  queue.push_back(std::move(message));
  trim();
}

void Outbox::put_back(MqttMessage message) {
  if (message.retained) {
    unsent_.insert(message.topic);
    return;
  }
  bytes_ += bytes_of(message);
  auto& queue = message.expires ? urgent_ : plain_;
  queue.push_front(std::move(message));
  trim();
}

void Outbox::repeat_retained() {
  for (const auto& [topic, value] : retained_) unsent_.insert(topic);
}

void Outbox::expire(MqttMessage::Clock::time_point now) {
  const auto stale = [&](const MqttMessage& message) { return message.expires <= now; };
  for (const MqttMessage& message : urgent_) bytes_ -= stale(message) ? bytes_of(message) : 0;
  expired_ += std::erase_if(urgent_, stale);
}

std::optional<MqttMessage> Outbox::take() {
  if (!urgent_.empty()) return pop(urgent_);
  if (!unsent_.empty()) {
    const std::string topic = unsent_.extract(unsent_.begin()).value();
    return MqttMessage{.topic = topic, .payload = retained_.at(topic), .retained = true};
  }
  if (!plain_.empty()) return pop(plain_);
  return std::nullopt;
}

MqttMessage Outbox::pop(std::deque<MqttMessage>& queue) {
  MqttMessage message = std::move(queue.front());
  queue.pop_front();
  bytes_ -= bytes_of(message);
  return message;
}

void Outbox::trim() {
  for (; bytes_ > max_bytes_; ++dropped_) pop(plain_.empty() ? urgent_ : plain_);
}

}  // namespace agelens
