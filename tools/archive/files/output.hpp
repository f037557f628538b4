#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace agelens {

/// Whether the name means stdout.
bool is_stdout(const std::filesystem::path& path);

/// Whether it is stdout, a pipe or a device, which are written as the run goes.
bool is_stream(const std::filesystem::path& path);

/// A file that is called NAME.partial until it is committed, and is removed if it never is.
/// Only one process at a time can have it. Everything throws RunError.
class Output {
 public:
  explicit Output(const std::filesystem::path& path);
  ~Output();
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  /// A stream gets the text at once.
  void write(std::string_view text);
  void write_file(const std::filesystem::path& path);
  void commit() { commit_together({this}); }
  /// Names none of the files until all are on the disk. Skips nulls.
  static void commit_together(std::initializer_list<Output*> files);

  /// For writing by other means, in place of `write`.
  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  void flush();
  void check(bool done) const;

  std::filesystem::path name_;
  std::filesystem::path target_;
  std::filesystem::path partial_;  ///< Empty for a stream, and once committed.
  std::string pending_;
  int descriptor_ = -1;
};

/// Creates the folder and its parents. Throws RunError.
void make_folder(const std::filesystem::path& folder);

/// Throws UsageError if an output is an input or another output, by whatever name or link.
void refuse_overwriting(const std::vector<std::filesystem::path>& inputs,
                        const std::vector<std::filesystem::path>& outputs);

/// An absolute path with no link in it, as far as it exists.
std::filesystem::path resolved(const std::filesystem::path& path);

}  // namespace agelens
