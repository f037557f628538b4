#pragma once

#include <string>

namespace agelens {

/// A file of JSON Lines that others may read as it grows: each line is written at once, and whole.
class LineFile {
 public:
  /// "-" is standard output. Refuses a file that holds binary data, such as a video. Throws Error.
  LineFile(std::string path, bool append);
  ~LineFile();
  LineFile(const LineFile&) = delete;
  LineFile& operator=(const LineFile&) = delete;

  /// Adds the newline. Throws Error.
  void write(std::string line);

 private:
  [[noreturn]] void fail(int error) const;

  std::string path_;
  int descriptor_ = -1;
  bool regular_ = false;
};

}  // namespace agelens
