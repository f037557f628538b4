#include "archive/files/output.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <fstream>
#include <map>

#include "archive/faults.hpp"

namespace agelens {
namespace {

namespace fs = std::filesystem;

constexpr size_t kBlock = 1 << 16;

fs::path partial_of(fs::path target) {
  constexpr std::string_view kEnding = ".partial";
  if (const std::string name = target.filename(); name.size() + kEnding.size() > NAME_MAX) {
    target.replace_filename(fmt::format("{:x}", std::hash<std::string>()(name)));
  }
  return target += kEnding;
}

/// Locks an unfinished file until it is closed. False if another run has it, or has removed it.
bool claim(int descriptor) {
  struct stat status {};
  return (flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
         fstat(descriptor, &status) == 0 && status.st_nlink > 0;
}

/// Removes what a killed run left. False if that run still lives.
bool remove_leftover(const fs::path& partial) {
  const int leftover = open(partial.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (leftover < 0 && errno == ENOENT) return true;
  const bool abandoned = leftover < 0 || claim(leftover);
  if (abandoned) unlink(partial.c_str());
  if (leftover >= 0) close(leftover);
  return abandoned;
}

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

fs::path resolved(const fs::path& path) {
  std::error_code unreachable;
  const fs::path whole = fs::absolute(path);
  fs::path real = fs::weakly_canonical(whole, unreachable);
  if (unreachable) real = whole.lexically_normal();
  return real.has_filename() ? real : real.parent_path();
}

Output::Output(const fs::path& path) : name_(path) {
  if (is_stream(path)) {
    descriptor_ = is_stdout(path) ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                  : open(path.c_str(), O_WRONLY | O_CLOEXEC);
    check(descriptor_ >= 0);
    return;
  }
  if (std::error_code absent; fs::is_directory(path, absent)) fail("it is a folder");
  target_ = resolved(path);
  partial_ = partial_of(target_);
  constexpr std::string_view kBusy = "another run is writing it";
  if (!remove_leftover(partial_)) fail(kBusy);
  descriptor_ = open(partial_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  check(descriptor_ >= 0);
  if (!claim(descriptor_)) {
    close(descriptor_);
    fail(kBusy);
  }
}

Output::~Output() {
  if (!partial_.empty()) unlink(partial_.c_str());
  close(descriptor_);
}

void Output::write(std::string_view text) {
  pending_ += text;
  if (partial_.empty() || pending_.size() >= kBlock) flush();
}

void Output::write_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string block(kBlock, 0);
  while (file.read(block.data(), kBlock).gcount() > 0) {
    write(std::string_view(block).substr(0, file.gcount()));
  }
  if (!file.eof()) fail(path.string() + " cannot be read");
}

void Output::commit_together(std::initializer_list<Output*> files) {
  for (Output* file : files) {
    if (file == nullptr || file->partial_.empty()) continue;
    file->flush();
    file->check(fsync(file->descriptor_) == 0);
  }
  for (Output* file : files) {
    if (file == nullptr || file->partial_.empty()) continue;
    file->check(rename(file->partial_.c_str(), file->target_.c_str()) == 0);
    file->partial_.clear();
  }
}

void Output::fail(std::string_view cause) const {
  throw RunError(
      fmt::format("{}: cannot be written: {}", name_ == "-" ? "stdout" : name_.string(), cause));
}

void Output::flush() {
  for (std::string_view rest = pending_; !rest.empty();) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(descriptor_, rest.data(), rest.size()));
    check(written >= 0);
    rest.remove_prefix(written);
  }
  pending_.clear();
}

void Output::check(bool done) const {
  if (!done) fail(std::generic_category().message(errno));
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
    for (const fs::path& written : {output, partial_of(resolved(output))}) {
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
