#include "photo/read_photo.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <locale>
#include <system_error>

#include "base/error.hpp"
#include "base/owned.hpp"
#include "photo/decoding.hpp"
#include "photo/jpeg.hpp"

namespace agelens {
namespace {

using namespace std::string_view_literals;
using Decoder = cv::Mat (*)(std::string_view);

constexpr size_t kMaxBytes = size_t{1} << 30;
constexpr size_t kHeadBytes = 16;

[[noreturn]] void throw_unreadable() {
  throw Error("cannot be read: " + std::generic_category().message(errno));
}

/// Reads on until `bytes` has `size` of them, or the file ends.
void fill(std::FILE* file, size_t size, std::string& bytes) {
  std::array<char, 1 << 16> block;
  while (bytes.size() < size && std::feof(file) == 0) {
    bytes.append(block.data(),
                 std::fread(block.data(), 1, std::min(block.size(), size - bytes.size()), file));
    if (std::ferror(file) != 0) throw_unreadable();
  }
}

Decoder decoder_for(std::string_view head) {
  const auto has = [&](size_t at, std::string_view mark) {
    return head.size() > at && head.substr(at).starts_with(mark);
  };
  if (head.empty()) throw Error("is empty");
  if (has(0, "\xFF\xD8")) return decode_jpeg;
  if (has(0, "\x89PNG")) return photo::decode_png;
  if (has(0, "RIFF") && has(8, "WEBP")) return photo::decode_webp;
  if (has(0, "BM") || has(0, "GIF8")) return photo::decode_bitmap;
  if (has(0, "P5") || has(0, "P6")) return photo::decode_pnm;
  if (has(4, "ftyphei") || has(4, "ftypmif") || has(4, "ftypavif")) {
    throw Error("is a HEIF or AVIF photo; convert it with `heif-convert IN OUT.jpg`");
  }
  throw Error("is not a JPEG, PNG, WebP, TIFF, BMP, GIF or binary PNM picture");
}

cv::Mat decode(const std::filesystem::path& path) {
  const Owned<std::FILE, std::fclose> file(std::fopen(path.c_str(), "rbe"));
  if (!file) throw_unreadable();
  std::string bytes;
  fill(file.get(), kHeadBytes, bytes);
  for (const std::string_view tiff : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
    if (bytes.starts_with(tiff)) return photo::decode_tiff(path);
  }
  const Decoder decoder = decoder_for(bytes);
  std::error_code is_pipe;
  if (const uintmax_t size = std::filesystem::file_size(path, is_pipe); !is_pipe) {
    if (size > kMaxBytes) throw Error("is larger than the limit of 1 GiB");
    bytes.reserve(size);
  }
  fill(file.get(), kMaxBytes, bytes);
  return decoder(bytes);
}

}  // namespace

cv::Mat read_photo(const std::filesystem::path& path) {
  try {
    return decode(path);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", path.string(), error.what()));
  } catch (const std::exception&) {  // Nothing else in the decoders throws.
    throw Error(fmt::format("{}: there is not enough memory to decode it", path.string()));
  }
}

bool named_as_photo(const std::filesystem::path& path) {
  constexpr std::array kEndings = {".jpg", ".jpeg", ".jpe",  ".jfif", ".png", ".webp",
                                   ".tif", ".tiff", ".bmp",  ".gif",  ".pgm", ".ppm",
                                   ".pnm", ".heic", ".heif", ".avif"};
  std::string ending = path.extension();
  // Not by the host's locale: in a Turkish one, the I of .TIF is no capital i.
  for (char& letter : ending) letter = std::tolower(letter, std::locale::classic());
  return std::ranges::count(kEndings, ending) > 0;
}

}  // namespace agelens
