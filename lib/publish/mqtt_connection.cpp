#include "publish/mqtt_connection.hpp"

#include <fmt/core.h>
#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <poll.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <random>
#include <system_error>
#include <utility>

namespace agelens {
namespace {

constexpr int kKeepAliveSeconds = 10;
constexpr int kAtLeastOnce = 1;

// libmosquitto reseeds rand() when it starts and ignores SIGPIPE for each new client. Both belong
// to the host, so both are put back. Its clean-up, which unloads OpenSSL's modules, is never run.
mosquitto* new_client() {
  static std::mutex mutex;
  static bool started = false;
  const std::scoped_lock lock(mutex);
  if (!std::exchange(started, true)) {
    alignas(int32_t) static std::array<char, 128> scratch;
    char* const hosts = initstate(1, scratch.data(), scratch.size());
    mosquitto_lib_init();
    setstate(hosts);
  }
  struct sigaction hosts {};
  sigaction(SIGPIPE, nullptr, &hosts);
  mosquitto* const client = mosquitto_new(nullptr, true, nullptr);
  sigaction(SIGPIPE, &hosts, nullptr);
  if (client == nullptr) throw Error("cannot make an MQTT client");
  return client;
}

const char* or_null(const std::string& text) {
  return text.empty() ? nullptr : text.c_str();
}

MqttConnection& self(void* data) {
  return *static_cast<MqttConnection*>(data);
}

}  // namespace

MqttConnection::MqttConnection()
    : client_(new_client()), id_(fmt::format("agelens{:08x}", std::random_device()())) {}

MqttConnection::~MqttConnection() {
  mosquitto_destroy(client_);
}

void MqttConnection::open(const Broker& broker, const MqttMessage& will) {
  news_ = {};
  refusal_ = 0;
  complaint_.clear();
  const std::string& id = broker.client_id.empty() ? id_ : broker.client_id;
  require(mosquitto_reinitialise(client_, id.c_str(), true, this));
  listen();
  mosquitto_int_option(client_, MOSQ_OPT_TCP_NODELAY, 1);
  require(mosquitto_username_pw_set(client_, or_null(broker.user), or_null(broker.password)));
  if (broker.tls) {
    if (broker.ca_file.empty()) mosquitto_int_option(client_, MOSQ_OPT_TLS_USE_OS_CERTS, 1);
    // The call insists on some authority. The callback keeps OpenSSL from asking the terminal for
    // a key's passphrase.
    require(mosquitto_tls_set(client_, or_null(broker.ca_file),
                              broker.ca_file.empty() ? "/etc/ssl/certs" : nullptr,
                              or_null(broker.cert_file), or_null(broker.key_file),
                              [](char*, int, int, void*) { return 0; }));
  }
  if (!will.topic.empty()) {
    require(mosquitto_will_set(client_, will.topic.c_str(), static_cast<int>(will.payload.size()),
                               will.payload.data(), kAtLeastOnce, true));
  }
  // The asynchronous call would try only the first of the host's addresses.
  require(mosquitto_connect(client_, broker.host.c_str(), broker.port, kKeepAliveSeconds));
}

void MqttConnection::listen() {
  mosquitto_connect_callback_set(client_, [](mosquitto*, void* data, int refusal) {
    self(data).refusal_ = refusal;
    self(data).news_.accepted = refusal == 0;
  });
  mosquitto_publish_callback_set(
      client_, [](mosquitto*, void* data, int id) { self(data).news_.acknowledged.push_back(id); });
  mosquitto_message_callback_set(client_, [](mosquitto*, void* data, const mosquitto_message* got) {
    const auto* payload = static_cast<const char*>(got->payload);
    self(data).news_.heard.assign(payload, payload + got->payloadlen);
  });
  mosquitto_log_callback_set(client_, [](mosquitto*, void* data, int level, const char* text) {
    if (level == MOSQ_LOG_ERR && self(data).complaint_.empty()) self(data).complaint_ = text;
  });
}

// mosquitto_loop() would do, but its select() fails in a process with over 1,024 descriptors.
MqttConnection::News MqttConnection::exchange(int wake, std::chrono::milliseconds timeout) {
  const int socket = mosquitto_socket(client_);
  if (socket < 0) require(MOSQ_ERR_CONN_LOST);
  const auto wanted = POLLIN | POLLRDHUP | (mosquitto_want_write(client_) ? POLLOUT : 0);
  std::array<pollfd, 2> watched = {{{socket, static_cast<short>(wanted), 0}, {wake, POLLIN, 0}}};
  poll(watched.data(), watched.size(), static_cast<int>(timeout.count()));
  const int happened = watched[0].revents;
  if ((happened & ~POLLOUT) != 0) require(mosquitto_loop_read(client_, 1));
  if ((happened & (POLLRDHUP | POLLHUP | POLLERR)) != 0) {
    // The reason may be among the last bytes. And the library never notices a hang-up during the
    // TLS handshake.
    for (int i = 0; i < 4; ++i) require(mosquitto_loop_read(client_, 1));
    require(MOSQ_ERR_CONN_LOST);
  }
  if ((happened & POLLOUT) != 0) require(mosquitto_loop_write(client_, 1));
  require(mosquitto_loop_misc(client_));
  return std::exchange(news_, {});
}

int MqttConnection::publish(const MqttMessage& message) {
  int id = 0;
  const int result = mosquitto_publish(client_, &id, message.topic.c_str(),
                                       static_cast<int>(message.payload.size()),
                                       message.payload.data(), kAtLeastOnce, message.retained);
  require(result);
  return id;
}

void MqttConnection::subscribe(const std::string& topic) {
  require(mosquitto_subscribe(client_, nullptr, topic.c_str(), 0));
}

void MqttConnection::close(bool goodbye) {
  if (goodbye) mosquitto_disconnect(client_);
  mosquitto_reinitialise(client_, nullptr, true, this);
}

void MqttConnection::require(int result) const {
  if (result == MOSQ_ERR_SUCCESS) return;
  const int cause = errno;
  if (refusal_ == CONNACK_REFUSED_BAD_USERNAME_PASSWORD ||
      refusal_ == CONNACK_REFUSED_NOT_AUTHORIZED) {
    throw BrokerRefused("it refuses the user or password");
  }
  if (refusal_ != 0) throw Error(mosquitto_connack_string(refusal_));
  if (!complaint_.empty()) throw Error("TLS failed: " + complaint_);
  if (result == MOSQ_ERR_EAI) throw Error("its name cannot be resolved");
  if (result == MOSQ_ERR_CONN_LOST || result == MOSQ_ERR_NO_CONN) {
    throw Error("the connection was closed");
  }
  throw Error(result == MOSQ_ERR_ERRNO ? std::generic_category().message(cause)
                                       : mosquitto_strerror(result));
}

}  // namespace agelens
