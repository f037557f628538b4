#include "learn/data/saved_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <locale>

#include "base/error.hpp"

namespace agelens {
namespace {

/// How many bytes from the start are UTF-8 text.
size_t text_length(std::string_view bytes) {
  using Utf8 = std::codecvt<char32_t, char8_t, std::mbstate_t>;
  std::mbstate_t state{};
  const auto* start = reinterpret_cast<const char8_t*>(bytes.data());
  const size_t valid = std::use_facet<Utf8>(std::locale::classic())
                           .length(state, start, start + bytes.size(), bytes.size());
  return std::min(valid, bytes.find('\0'));
}

}  // namespace

std::string read_text(const std::filesystem::path& path, size_t max_bytes) {
  const auto failure = [&](const std::string& cause) {
    return Error(path.string() + ": " + cause);
  };
  std::error_code error;
  const size_t size = file_size(path, error);
  if (error) throw failure(error.message());
  if (size > max_bytes) throw failure(fmt::format("larger than the limit of {} bytes", max_bytes));
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw failure(std::generic_category().message(errno));
  }
  if (const size_t length = text_length(bytes); length < size) {
    throw failure(fmt::format(
        "line {} is not UTF-8 text; save the file as UTF-8, which spreadsheets call \"CSV UTF-8\"",
        1 + std::count(bytes.data(), bytes.data() + length, '\n')));
  }
  if (bytes.starts_with("\uFEFF")) bytes.erase(0, 3);
  return bytes;
}

std::string lower_case(std::string text) {
  for (char& letter : text) letter = letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
  return text;
}

}  // namespace agelens
