#include "publish/broker.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <system_error>

#include "base/error.hpp"

namespace agelens {
namespace {

bool scheme_has_tls(std::string scheme) {
  std::ranges::transform(scheme, scheme.begin(), [](char letter) { return letter | 0x20; });
  if (scheme == "mqtt" || scheme == "tcp") return false;
  if (scheme == "mqtts" || scheme == "ssl" || scheme == "tls") return true;
  throw Error("the broker's address must start with mqtt:// or mqtts://");
}

}  // namespace

Broker Broker::at(std::string_view address) {
  constexpr auto kNone = std::string_view::npos;
  if (address.find('@') != kNone) {
    throw Error("the broker's address must not hold a user or password: set them separately");
  }
  Broker broker;
  if (const size_t end = address.find("://"); end != kNone) {
    broker.tls = scheme_has_tls(std::string(address.substr(0, end)));
    address.remove_prefix(end + 3);
  }
  if (address.ends_with('/')) address.remove_suffix(1);
  broker.port = broker.tls ? 8883 : 1883;
  if (const size_t colon = address.rfind(':'); colon != kNone && !address.ends_with(']')) {
    const auto [end, failure] = std::from_chars(&address[colon] + 1, address.end(), broker.port);
    if (failure != std::errc() || end != address.end() || broker.port < 1 || broker.port > 65535) {
      throw Error("the broker's port must be a number from 1 to 65535");
    }
    address = address.substr(0, colon);
  }
  const bool bracketed = address.starts_with('[') && address.ends_with(']');
  if (bracketed) address = address.substr(1, address.size() - 2);
  if (address.empty() || address.find_first_of(bracketed ? "/ []" : "/ []:") != kNone) {
    throw Error("the broker's address must look like host, host:1883 or mqtts://host:8883");
  }
  broker.host = address;
  return broker;
}

void Broker::check() const {
  if (user.empty() && !password.empty()) throw Error("the broker has a password but no user");
  if (cert_file.empty() != key_file.empty()) {
    throw Error("a client certificate for the broker needs both its certificate and its key file");
  }
  for (const std::string& file : {ca_file, cert_file, key_file}) {
    if (file.empty()) continue;
    if (!tls) throw Error(file + ": certificates need a broker address that starts with mqtts://");
    if (access(file.c_str(), R_OK) != 0) {
      throw Error(file + ": cannot be read: " + std::generic_category().message(errno));
    }
  }
}

std::string Broker::name() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

}  // namespace agelens
