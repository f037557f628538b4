#include "rig/subscriber.hpp"

#include <mosquitto.h>

#include "base/error.hpp"
#include "rig/process.hpp"

namespace agelens::testing {

Subscriber::Subscriber(int port, const std::string& password) {
  static std::atomic<int> made = 0;
  mosquitto_lib_init();
  client_ = mosquitto_new(("subscriber" + std::to_string(++made)).c_str(), false, this);
  if (!password.empty()) mosquitto_username_pw_set(client_, "user", password.c_str());
  mosquitto_connect_callback_set(
      client_, [](mosquitto* client, void*, int) { mosquitto_subscribe(client, nullptr, "#", 1); });
  mosquitto_subscribe_callback_set(client_, [](mosquitto*, void* data, int, int, const int*) {
    static_cast<Subscriber*>(data)->subscribed_ = true;
  });
  mosquitto_message_callback_set(client_, [](mosquitto*, void* data, const mosquitto_message* got) {
    auto& self = *static_cast<Subscriber*>(data);
    const auto* payload = static_cast<const char*>(got->payload);
    const std::scoped_lock lock(self.mutex_);
    self.received_.push_back(
        {got->topic, std::string(payload, payload + got->payloadlen), got->retain, utc_now()});
  });
  mosquitto_int_option(client_, MOSQ_OPT_TCP_NODELAY, 1);
  mosquitto_connect(client_, "127.0.0.1", port, 60);
  mosquitto_loop_start(client_);
  if (!eventually([&] { return subscribed_.load(); })) throw Error("cannot subscribe");
}

Subscriber::~Subscriber() {
  mosquitto_disconnect(client_);
  mosquitto_loop_stop(client_, false);
  mosquitto_destroy(client_);
}

std::vector<Received> Subscriber::received(const std::string& filter) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Received> matching;
  for (const Received& message : received_) {
    bool matches = false;
    mosquitto_topic_matches_sub(filter.c_str(), message.topic.c_str(), &matches);
    if (matches) matching.push_back(message);
  }
  return matching;
}

std::vector<std::string> Subscriber::payloads(const std::string& filter) const {
  std::vector<std::string> payloads;
  for (Received& message : received(filter)) payloads.push_back(std::move(message.payload));
  return payloads;
}

bool Subscriber::sees(const std::string& topic, const std::string& payload) const {
  return eventually([&] {
    const auto all = payloads(topic);
    return !all.empty() && all.back() == payload;
  });
}

}  // namespace agelens::testing
