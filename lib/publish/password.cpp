#include "publish/password.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>

#include "base/error.hpp"

namespace agelens {

std::string read_password(const std::string& path) {
  constexpr std::streamsize kTooLong = 4096;
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  std::ifstream file(path, std::ios::binary);
  std::string text(kTooLong, 0);
  text.resize(file.read(text.data(), kTooLong).gcount());
  if (file.fail() && !file.eof()) throw Error(path + ": " + std::generic_category().message(errno));
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  text.erase(text.find_last_not_of("\r\n") + 1);
  if (!file.eof() || text.empty() || text.find_first_of("\n\0", 0, 2) != std::string::npos) {
    throw Error(path + ": must hold the password alone, on one line of UTF-8");
  }
  return text;
}

}  // namespace agelens
