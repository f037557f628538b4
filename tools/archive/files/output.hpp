#pragma once

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/atomic_file.hpp"

namespace agelens {

/// Whether the name means stdout.
bool is_stdout(const std::filesystem::path& path);

/// Whether it is stdout, a pipe or a device, which are written as the run goes.
bool is_stream(const std::filesystem::path& path);

/// One output of a run: a stream, or else an AtomicFile. Everything throws RunError.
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
  static void commit_together(std::initializer_list<Output*> outputs);

  /// For writing by other means, in place of `write`.
  [[nodiscard]] int descriptor() const { return file_ ? file_->descriptor() : stream_; }
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  void flush();
  template <class Action>
  void attempt(const Action& action) const;

  std::filesystem::path name_;
  std::optional<AtomicFile> file_;
  int stream_ = -1;
  std::string pending_;
};

/// Creates the folder and its parents. Throws RunError.
void make_folder(const std::filesystem::path& folder);

/// Throws UsageError if an output is an input or another output, by whatever name or link.
void refuse_overwriting(const std::vector<std::filesystem::path>& inputs,
                        const std::vector<std::filesystem::path>& outputs);

}  // namespace agelens
