#include "record/line_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>

#include "base/error.hpp"

namespace agelens {
namespace {

bool is_regular(const std::string& path) {
  std::error_code ignored;
  return path != "-" && std::filesystem::is_regular_file(path, ignored);
}

bool holds_binary_data(const std::string& path) {
  std::array<char, 4096> head{};
  std::ifstream file(path, std::ios::binary);
  const std::string_view text(head.data(), file.read(head.data(), head.size()).gcount());
  return text.find('\0') != std::string_view::npos || text.starts_with("YUV4MPEG");
}

/// A pipe whose reader has gone must give an error, and not end the process.
ssize_t write_without_sigpipe(int descriptor, std::string_view bytes) {
  sigset_t pipe_signal;
  sigset_t before;
  sigemptyset(&pipe_signal);
  sigaddset(&pipe_signal, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &pipe_signal, &before);
  const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
  const int error = errno;
  const timespec at_once{};
  if (written < std::ssize(bytes)) sigtimedwait(&pipe_signal, nullptr, &at_once);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  errno = error;
  return written;
}

}  // namespace

LineFile::LineFile(std::string path, bool append) : path_(std::move(path)) {
  if (is_regular(path_) && holds_binary_data(path_)) {
    throw Error("will not write over " + path_ + ": it holds something other than records");
  }
  const int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (append ? 0 : O_TRUNC);
  descriptor_ =
      path_ == "-" ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : open(path_.c_str(), flags, 0666);
  if (descriptor_ < 0) fail(errno);
  regular_ = is_regular(path_);
}

LineFile::~LineFile() {
  close(descriptor_);
}

void LineFile::write(std::string line) {
  line += '\n';
  std::string_view rest = line;
  while (!rest.empty()) {
    const ssize_t written = regular_ ? ::write(descriptor_, rest.data(), rest.size())
                                     : write_without_sigpipe(descriptor_, rest);
    if (written >= 0) {
      rest.remove_prefix(written);
    } else if (const int error = errno; error != EINTR) {
      const off_t partial = std::ssize(line) - std::ssize(rest);
      if (regular_) std::ignore = ftruncate(descriptor_, lseek(descriptor_, 0, SEEK_END) - partial);
      fail(error);
    }
  }
}

void LineFile::fail(int error) const {
  throw Error("cannot write " + path_ + ": " + std::generic_category().message(error));
}

}  // namespace agelens
