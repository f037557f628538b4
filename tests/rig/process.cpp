#include "rig/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <ctime>
#include <thread>

#include "base/error.hpp"

namespace agelens::testing {
namespace {

sockaddr_in loopback(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

}  // namespace

Process::Process(const std::vector<std::string>& arguments) {
  std::vector<std::string> copies = arguments;
  std::vector<char*> argv(copies.size() + 1);
  for (size_t i = 0; i < copies.size(); ++i) argv[i] = copies[i].data();
  const int output = open((scratch_ / "output").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  pid_ = fork();
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    execvp(argv[0], argv.data());
    _exit(127);
  }
  close(output);
  if (pid_ < 0) throw Error("cannot start " + arguments[0]);
}

Process::~Process() {
  signal(SIGKILL);
  wait();
}

void Process::signal(int number) {
  if (running()) kill(pid_, number);
}

bool Process::running() {
  int status = 0;
  if (!exit_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    exit_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return !exit_;
}

int Process::wait() {
  eventually([&] { return !running(); });
  return exit_.value_or(-1);
}

long Process::status(const std::string& field) const {
  const std::string text = read_file(fmt::format("/proc/{}/status", pid_));
  const size_t at = text.find('\n' + field + ':');
  if (at == std::string::npos) throw Error("the process has ended:\n" + output());
  return std::stol(text.substr(at + field.size() + 2));
}

long Process::descriptors() const {
  return std::distance(std::filesystem::directory_iterator(fmt::format("/proc/{}/fd", pid_)), {});
}

double Process::cpu_seconds() const {
  clockid_t clock = 0;
  timespec used{};
  if (clock_getcpuclockid(pid_, &clock) != 0 || clock_gettime(clock, &used) != 0) {
    throw Error("the process has ended:\n" + output());
  }
  return used.tv_sec + used.tv_nsec * 1e-9;
}

bool eventually(const std::function<bool()>& condition, std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(40));
  }
  return true;
}

int reserve_port() {
  // Bound but never listening or closed: nobody else is given the port while our server is down.
  const int holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int yes = 1;
  setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof(address);
  if (bind(holder, reinterpret_cast<sockaddr*>(&address), size) != 0 ||
      getsockname(holder, reinterpret_cast<sockaddr*>(&address), &size) != 0) {
    throw Error("cannot reserve a port on loopback");
  }
  return ntohs(address.sin_port);
}

bool listening(int port) {
  const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_in address = loopback(port);
  const bool open = connect(probe, reinterpret_cast<sockaddr*>(&address), sizeof(address)) == 0;
  close(probe);
  return open;
}

double utc_now() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace agelens::testing
