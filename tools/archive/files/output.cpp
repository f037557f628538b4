#include "archive/files/output.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <map>

#include "archive/faults.hpp"

namespace agelens {
namespace {

namespace fs = std::filesystem;

constexpr size_t kBlock = 1 << 16;

/// The same for all names of one file.
std::string identity_of(const fs::path& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? fmt::format("{}:{}", status.st_dev, status.st_ino)
                                          : resolved(path).string();
}

}  // namespace

bool is_stdout(const fs::path& path) {
  return path == "-" || path == "/dev/stdout";
}

bool is_stream(const fs::path& path) {
  std::error_code absent;
  return is_stdout(path) || fs::is_other(path, absent);
}

template <class Action>
void Output::attempt(const Action& action) const {
  try {
    action();
  } catch (const Error& cause) {
    fail(cause.what());
  }
}

Output::Output(const fs::path& path) : name_(path) {
  if (!is_stream(path)) {
    attempt([&] { file_.emplace(path); });
    return;
  }
  stream_ = is_stdout(path) ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                            : open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (stream_ < 0) fail(std::generic_category().message(errno));
}

Output::~Output() {
  if (!file_) close(stream_);
}

void Output::write(std::string_view text) {
  pending_ += text;
  if (!file_ || pending_.size() >= kBlock) flush();
}

void Output::write_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string block(kBlock, 0);
  while (file.read(block.data(), kBlock).gcount() > 0) {
    write(std::string_view(block).substr(0, file.gcount()));
  }
  if (!file.eof()) fail(path.string() + " cannot be read");
}

void Output::commit_together(std::initializer_list<Output*> outputs) {
  for (Output* output : outputs) {
    if (output == nullptr || !output->file_) continue;
    output->flush();
    output->attempt([&] { output->file_->sync(); });
  }
  for (Output* output : outputs) {
    if (output != nullptr && output->file_) output->attempt([&] { output->file_->commit(); });
  }
}

void Output::fail(std::string_view cause) const {
  throw RunError(
      fmt::format("{}: cannot be written: {}", name_ == "-" ? "stdout" : name_.string(), cause));
}

void Output::flush() {
  attempt([&] { write_all(descriptor(), pending_); });
  pending_.clear();
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(resolved(folder), error);
  if (error) {
    throw RunError(fmt::format("{}: cannot be created: {}", folder.string(), error.message()));
  }
}

void refuse_overwriting(const std::vector<fs::path>& inputs, const std::vector<fs::path>& outputs) {
  std::map<std::string, std::string> taken;
  for (const fs::path& input : inputs) taken[identity_of(input)] = "the input " + input.string();
  for (const fs::path& output : outputs) {
    if (output.empty() || is_stream(output)) continue;
    for (const fs::path& written : {output, AtomicFile::partial_name(output)}) {
      const auto [other, is_free] =
          taken.try_emplace(identity_of(written), "the output " + output.string());
      if (!is_free) {
        throw UsageError(
            fmt::format("writing {} would overwrite {}", output.string(), other->second));
      }
    }
  }
}

}  // namespace agelens
