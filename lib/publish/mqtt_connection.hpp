#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "publish/broker.hpp"
#include "publish/outbox.hpp"

struct mosquitto;

namespace agelens {

/// The broker answered, and will not have this user, password or client.
class BrokerRefused : public Error {
 public:
  using Error::Error;
};

/// libmosquitto, driven by one thread, one connection after another. That thread must block
/// SIGPIPE. Whatever ends a connection is thrown as an Error.
class MqttConnection {
 public:
  /// What one `exchange` brought.
  struct News {
    bool accepted = false;
    std::vector<int> acknowledged;
    std::string heard;  ///< The last payload on the subscribed topic.
  };

  MqttConnection();
  ~MqttConnection();
  MqttConnection(const MqttConnection&) = delete;
  MqttConnection& operator=(const MqttConnection&) = delete;

  /// Blocks for the name's lookup and for TCP. The will, unless its topic is empty, is retained.
  void open(const Broker& broker, const MqttMessage& will);
  /// Waits for the socket, for `wake` to be readable or for `timeout`; then reads and writes.
  News exchange(int wake, std::chrono::milliseconds timeout);
  /// At least once. Returns the id that will be acknowledged.
  int publish(const MqttMessage& message);
  void subscribe(const std::string& topic);
  /// Forgets all that was under way. Without `goodbye`, the broker publishes the will.
  void close(bool goodbye);

 private:
  void listen();
  void require(int result) const;

  mosquitto* client_ = nullptr;
  std::string id_;
  News news_;
  int refusal_ = 0;
  std::string complaint_;  ///< The library's first logged error, which says more than its code.
};

}  // namespace agelens
