#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

namespace agelens {

/// Random access to a file's headers. What lies past the end reads as zeros.
class Headers {
 public:
  explicit Headers(const std::filesystem::path& path)
      : file_(path, std::ios::binary), size_(std::filesystem::file_size(path)) {}

  [[nodiscard]] uint64_t size() const { return size_; }

  std::string text(uint64_t at, int count) {
    std::string bytes(count, 0);
    file_.clear();
    file_.seekg(static_cast<std::streamoff>(at)).read(bytes.data(), count);
    return bytes;
  }

  /// Big-endian.
  uint64_t number(uint64_t at, int count) {
    uint64_t value = 0;
    for (const char byte : text(at, count)) value = value << 8 | static_cast<uint8_t>(byte);
    return value;
  }

 private:
  std::ifstream file_;
  uint64_t size_;
};

}  // namespace agelens
