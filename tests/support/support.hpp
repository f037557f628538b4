#pragma once

#include <sys/resource.h>

#include <filesystem>
#include <string>
#include <vector>

namespace agelens::testing {

/// One talking man, 1280x720, with sound. From Debian's forensics-samples-files.
inline constexpr const char* kHelloClip =
    "/usr/share/forensics-samples/original-files/movie2/movie-hello.mp4";

/// The checkout's root.
std::filesystem::path source_dir();
/// A path under ../shared/data, which may be absent: a test then skips, and says so.
std::filesystem::path shared_data(const std::string& relative);

/// An empty folder that is removed with the object.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

/// Stands in for a full disk: while it lives, no file may grow past `bytes`.
class FileLimit {
 public:
  explicit FileLimit(rlim_t bytes);
  ~FileLimit();

 private:
  rlimit before_{};
  void (*handler_)(int);
};

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, const std::string& bytes);

struct Outcome {
  int status;  ///< The exit status, or 128 and the signal.
  std::string out;
  std::string err;
};

/// Runs a program from PATH to its end, with no shell.
Outcome run(const std::vector<std::string>& arguments);

}  // namespace agelens::testing
