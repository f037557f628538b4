#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <span>
#include <sstream>
#include <string>
#include <string_view>

namespace agelens {

/// Random access to a file's headers. What lies past the end reads as zeros.
class Headers {
 public:
  static constexpr int kHeadBytes = 256;  ///< Enough to tell a file's kind by.

  explicit Headers(const std::filesystem::path& path)
      : file_(std::make_unique<std::ifstream>(path, std::ios::binary)),
        size_(std::filesystem::file_size(path)) {}
  /// For what has come through a pipe.
  explicit Headers(std::span<const char> bytes)
      : file_(std::make_unique<std::istringstream>(std::string(bytes.data(), bytes.size()))),
        size_(bytes.size()) {}

  [[nodiscard]] uint64_t size() const { return size_; }

  std::string text(uint64_t at, int count) {
    std::string bytes(count, 0);
    file_->clear();
    file_->seekg(static_cast<std::streamoff>(at)).read(bytes.data(), count);
    return bytes;
  }

  std::string head() { return text(0, kHeadBytes); }

  bool starts_with(std::string_view mark) { return text(0, static_cast<int>(mark.size())) == mark; }

  /// Where the mark last stands, within the last MB; else 0.
  uint64_t last(std::string_view mark) {
    const uint64_t tail = std::min<uint64_t>(size_, 1 << 20);
    const size_t found = text(size_ - tail, static_cast<int>(tail)).rfind(mark);
    return found == std::string::npos ? 0 : size_ - tail + found;
  }

  /// Big-endian.
  uint64_t number(uint64_t at, int count) {
    uint64_t value = 0;
    for (const uint8_t byte : text(at, count)) value = value << 8 | byte;
    return value;
  }

  uint64_t little_endian(uint64_t at, int count) {
    return __builtin_bswap64(number(at, count)) >> (64 - 8 * count);
  }

 private:
  std::unique_ptr<std::istream> file_;
  uint64_t size_;
};

}  // namespace agelens
