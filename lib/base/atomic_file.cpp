#include "base/atomic_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/error.hpp"

namespace agelens {

void write_atomically(const std::filesystem::path& path, std::string_view bytes) {
  const std::string partial = path.string() + ".partial";
  std::FILE* file = std::fopen(partial.c_str(), "wbe");
  bool done = file != nullptr && std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() &&
              std::fflush(file) == 0 && fsync(fileno(file)) == 0;
  done = (file == nullptr || std::fclose(file) == 0) && done;
  if (done && std::rename(partial.c_str(), path.c_str()) == 0) return;
  const std::string cause = std::generic_category().message(errno);
  unlink(partial.c_str());
  throw Error(fmt::format("{}: cannot be written: {}", path.string(), cause));
}

}  // namespace agelens
