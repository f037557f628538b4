#include "learn/data/saved_text.hpp"

#include <fmt/core.h>
#include <unicode/normalizer2.h>
#include <unicode/ucnv.h>

#include <algorithm>
#include <locale>

#include "base/error.hpp"
#include "base/read_whole.hpp"

namespace agelens {
namespace {

namespace fs = std::filesystem;

std::string read_bytes(const fs::path& path, size_t max_bytes) try {
  return read_whole(path, max_bytes);
} catch (const Error& cause) {
  throw Error(path.string() + ": " + cause.what());
}

/// How many bytes from the start are UTF-8.
size_t utf8_length(std::string_view bytes) {
  using Utf8 = std::codecvt<char32_t, char8_t, std::mbstate_t>;
  std::mbstate_t state{};
  const auto* start = reinterpret_cast<const char8_t*>(bytes.data());
  return std::use_facet<Utf8>(std::locale::classic())
      .length(state, start, start + bytes.size(), bytes.size());
}

/// Throws Error if `place` lies within the text.
void refuse_from(size_t place, std::string_view text, const fs::path& path) {
  if (place >= text.size()) return;
  throw Error(fmt::format("{}: line {} is not UTF-8 text; {}", path.string(),
                          1 + std::ranges::count(text.substr(0, place), '\n'), kSaveAsUtf8));
}

}  // namespace

std::string read_saved(const fs::path& path, size_t max_bytes) {
  std::string text = read_bytes(path, max_bytes);
  const auto size = static_cast<int32_t>(text.size());
  int32_t mark = 0;
  UErrorCode status = U_ZERO_ERROR;
  if (const char* encoding = ucnv_detectUnicodeSignature(text.data(), size, &mark, &status)) {
    const icu::UnicodeString letters(text.data() + mark, size - mark, encoding);
    text.clear();
    letters.toUTF8String(text);
  }
  refuse_from(text.find('\0'), text, path);
  return text;
}

std::string read_text(const fs::path& path, size_t max_bytes) {
  std::string text = read_saved(path, max_bytes);
  refuse_from(utf8_length(text), text, path);
  return text;
}

bool is_utf8(std::string_view text) {
  return utf8_length(text) == text.size();
}

std::string lower_case(const std::string& text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* folding = icu::Normalizer2::getNFKCCasefoldInstance(status);
  if (folding == nullptr) throw Error(std::string("ICU lacks its data: ") + u_errorName(status));
  std::string folded;
  icu::StringByteSink<std::string> sink(&folded);
  folding->normalizeUTF8(0, text, sink, nullptr, status);
  return folded;
}

}  // namespace agelens
