#pragma once

#include <filesystem>
#include <string_view>

namespace agelens {

/// A file that is called NAME.partial until it is committed, and is removed if it never is. So a
/// crash leaves the old file or the new, never a part. It keeps the old one's permissions, and only
/// one process at a time can have it. Everything throws an Error with the bare cause.
class AtomicFile {
 public:
  explicit AtomicFile(const std::filesystem::path& path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  [[nodiscard]] int descriptor() const { return descriptor_; }
  /// Returns once what was written is on the disk.
  void sync() const;
  /// Gives it its name. Call `sync` first.
  void commit();

  /// The name that the file has meanwhile.
  static std::filesystem::path partial_name(const std::filesystem::path& path);

 private:
  std::filesystem::path target_;
  std::filesystem::path partial_;  ///< Empty once committed.
  int descriptor_;
};

/// Writes all the bytes, or throws an Error with the bare cause.
void write_all(int descriptor, std::string_view bytes);

/// Replaces `path` with `bytes` through an AtomicFile. Throws an Error that names it.
void write_atomically(const std::filesystem::path& path, std::string_view bytes);

/// An absolute path with no link in it, as far as it exists.
std::filesystem::path resolved(const std::filesystem::path& path);

}  // namespace agelens
