#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <vector>

struct mosquitto;

namespace agelens::testing {

struct Received {
  std::string topic;
  std::string payload;
  bool retained = false;
  double utc = 0;  ///< Of its arrival.
};

/// Keeps all that a broker on loopback publishes. Its session is persistent, and it reconnects.
class Subscriber {
 public:
  /// Returns once subscribed. Throws Error.
  explicit Subscriber(int port, const std::string& password = "");
  ~Subscriber();
  Subscriber(const Subscriber&) = delete;
  Subscriber& operator=(const Subscriber&) = delete;

  /// `filter` may hold wildcards.
  [[nodiscard]] std::vector<Received> received(const std::string& filter = "#") const;
  [[nodiscard]] std::vector<std::string> payloads(const std::string& filter) const;
  /// Waits until the last payload on `topic` is `payload`.
  [[nodiscard]] bool sees(const std::string& topic, const std::string& payload) const;

 private:
  mosquitto* client_ = nullptr;
  std::atomic<bool> subscribed_ = false;
  mutable std::mutex mutex_;
  std::vector<Received> received_;
};

}  // namespace agelens::testing
