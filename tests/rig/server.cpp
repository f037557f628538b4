#include "rig/server.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "base/error.hpp"

namespace agelens::testing {

void Server::start() {
  process_ = std::make_unique<Process>(command_);
  eventually([&] { return !process_->running() || listening(port_); });
  if (!process_->running()) throw Error(command_[0] + " did not start: " + log());
}

void Server::stall() {
  process_->signal(SIGSTOP);
}

void Server::resume() {
  process_->signal(SIGCONT);
}

Mosquitto::Mosquitto(const std::string& settings, const std::string& password) {
  // Started by root it would change user, and lose both our files and its tie to this process.
  std::string text =
      fmt::format("{}listener {} 127.0.0.1\nallow_anonymous {}\n{}\n",
                  geteuid() == 0 ? "user root\n" : "", port(), password.empty(), settings);
  if (!password.empty()) {
    run({"mosquitto_passwd", "-b", "-c", scratch_ / "passwords", "user", password});
    text += "password_file " + (scratch_ / "passwords").string() + '\n';
  }
  write_file(scratch_ / "mosquitto.conf", text);
  set_command({MOSQUITTO_PROGRAM, "-c", scratch_ / "mosquitto.conf"});
  start();
}

void make_certificate(const std::filesystem::path& stem) {
  const std::string base = stem;
  const Outcome made =
      run({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
           "-nodes", "-subj", "/CN=" + stem.filename().string(), "-addext",
           "subjectAltName=IP:127.0.0.1", "-keyout", base + ".key", "-out", base + ".crt"});
  if (made.status != 0) throw Error(made.err);
  write_file(base + ".pem", read_file(base + ".crt") + read_file(base + ".key"));
}

}  // namespace agelens::testing
