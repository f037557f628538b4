#pragma once

#include <memory>
#include <string>
#include <vector>

#include "rig/process.hpp"

namespace agelens::testing {

/// A server on a loopback port of its own, which can be killed, stalled and started again.
class Server {
 public:
  /// Returns once it listens. Throws Error.
  void start();
  void kill() { process_.reset(); }
  /// Freezes it with its connections open, as a pulled cable does.
  void stall();
  void resume();
  [[nodiscard]] bool running() { return process_ && process_->running(); }

  [[nodiscard]] int port() const { return port_; }
  [[nodiscard]] std::string log() const { return process_->output(); }

 protected:
  void set_command(std::vector<std::string> command) { command_ = std::move(command); }

 private:
  int port_ = reserve_port();
  std::vector<std::string> command_;
  std::unique_ptr<Process> process_;
};

/// Debian's broker.
class Mosquitto : public Server {
 public:
  /// `settings` are further lines of mosquitto.conf. With a `password`, only `user` gets in.
  explicit Mosquitto(const std::string& settings = "", const std::string& password = "");

  [[nodiscard]] std::string address() const { return "127.0.0.1:" + std::to_string(port()); }

 private:
  Scratch scratch_;
};

/// A self-signed certificate for 127.0.0.1: STEM.crt, STEM.key, and both in STEM.pem.
void make_certificate(const std::filesystem::path& stem);

}  // namespace agelens::testing
