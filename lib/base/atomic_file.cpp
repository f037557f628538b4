#include "base/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <system_error>

#include "base/error.hpp"

namespace agelens {
namespace {

namespace fs = std::filesystem;

constexpr const char* kBusy = "another run is writing it";

void check(bool done) {
  if (!done) throw Error(std::generic_category().message(errno));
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

int create_in_place_of(const fs::path& target, const fs::path& partial) {
  struct stat old {};
  const bool replaces = stat(target.c_str(), &old) == 0;
  if (replaces && !S_ISREG(old.st_mode)) {
    throw Error(S_ISDIR(old.st_mode) ? "it is a folder" : "it is a pipe or a device");
  }
  if (!remove_leftover(partial)) throw Error(kBusy);
  const mode_t mode = replaces ? old.st_mode & ACCESSPERMS : DEFFILEMODE;
  const int descriptor = open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  check(descriptor >= 0);
  if (!claim(descriptor)) {
    close(descriptor);
    throw Error(kBusy);
  }
  if (replaces) fchmod(descriptor, mode);  // What the umask took.
  return descriptor;
}

}  // namespace

AtomicFile::AtomicFile(const fs::path& path)
    : target_(resolved(path)),
      partial_(partial_name(path)),
      descriptor_(create_in_place_of(target_, partial_)) {}

AtomicFile::~AtomicFile() {
  if (!partial_.empty()) unlink(partial_.c_str());
  close(descriptor_);
}

void AtomicFile::sync() const {
  check(fsync(descriptor_) == 0);
}

void AtomicFile::commit() {
  check(rename(partial_.c_str(), target_.c_str()) == 0);
  partial_.clear();
}

fs::path AtomicFile::partial_name(const fs::path& path) {
  constexpr std::string_view kEnding = ".partial";
  fs::path target = resolved(path);
  if (const std::string name = target.filename(); name.size() + kEnding.size() > NAME_MAX) {
    target.replace_filename(fmt::format("{:x}", std::hash<std::string>()(name)));
  }
  return target += kEnding;
}

void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
    check(written >= 0);
    bytes.remove_prefix(written);
  }
}

void write_atomically(const fs::path& path, std::string_view bytes) try {
  AtomicFile file(path);
  write_all(file.descriptor(), bytes);
  file.sync();
  file.commit();
} catch (const Error& cause) {
  throw Error(fmt::format("{}: cannot be written: {}", path.string(), cause.what()));
}

fs::path resolved(const fs::path& path) {
  std::error_code unreachable;
  const fs::path whole = fs::absolute(path);
  fs::path real = fs::weakly_canonical(whole, unreachable);
  if (unreachable) real = whole.lexically_normal();
  return real.has_filename() ? real : real.parent_path();
}

}  // namespace agelens
