#include "learn/data/saved_text.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <fstream>
#include <optional>

#include "base/error.hpp"

namespace agelens {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> to_utf8(std::string& bytes, const char* encoding, size_t growth) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (converter == reinterpret_cast<iconv_t>(-1)) return {};
  std::string text(growth * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left > 0) return {};
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

std::string read_text(const fs::path& path, size_t max_bytes) {
  const auto failure = [&](const std::string& cause) {
    return Error(path.string() + ": " + cause);
  };
  std::error_code error;
  const size_t size = fs::file_size(path, error);
  if (error) throw failure(error.message());
  if (size > max_bytes) throw failure(fmt::format("larger than the limit of {} bytes", max_bytes));
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw failure(std::generic_category().message(errno));
  }
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\xD0\xCF\x11\xE0")) {
    throw failure("this is a workbook or an archive, not text; save it as CSV");
  }
  const bool wide = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  auto text = wide ? to_utf8(bytes, "UTF-16", 2) : to_utf8(bytes, "UTF-8", 1);
  if (!text && !wide) text = to_utf8(bytes, "WINDOWS-1252", 3);
  if (!text || text->find('\0') != std::string::npos) throw failure("not text; save it as UTF-8");
  if (text->starts_with("\xEF\xBB\xBF")) text->erase(0, 3);
  return std::move(*text);
}

std::string lower_case(std::string text) {
  for (char& letter : text) letter = letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
  return text;
}

}  // namespace agelens
