#pragma once

#include <string>
#include <string_view>

namespace agelens {

/// Where an MQTT broker is, and how to prove who each side is.
struct Broker {
  std::string host;
  int port = 1883;
  bool tls = false;  ///< The broker's certificate and name are always verified.
  std::string user;
  std::string password;
  std::string ca_file;    ///< Empty: the system's authorities.
  std::string cert_file;  ///< With `key_file`, a client certificate.
  std::string key_file;
  std::string client_id;  ///< Empty: a random one.

  /// Reads `[mqtt://|mqtts://]host[:port]`. Throws an Error that never quotes the address, which
  /// may hold a password by mistake.
  static Broker at(std::string_view address);

  /// Throws Error if the settings contradict each other or a file cannot be read.
  void check() const;

  /// `host:port`, for messages.
  [[nodiscard]] std::string name() const;
};

}  // namespace agelens
