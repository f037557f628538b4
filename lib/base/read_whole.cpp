#include "base/read_whole.hpp"

#include <fmt/core.h>

#include <fstream>

#include "base/error.hpp"

namespace agelens {

std::string read_whole(const std::filesystem::path& path, size_t max_bytes) {
  std::error_code error;
  const size_t size = file_size(path, error);
  if (error) throw Error(error.message());
  if (size > max_bytes) {
    const bool large = max_bytes >= 1 << 20;
    throw Error(fmt::format("larger than the limit of {} {}", max_bytes >> (large ? 20 : 10),
                            large ? "MB" : "kB"));
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw Error(std::generic_category().message(errno));
  }
  return bytes;
}

}  // namespace agelens
