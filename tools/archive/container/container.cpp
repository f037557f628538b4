#include "archive/container/container.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "archive/container/matroska.hpp"
#include "archive/container/mp4.hpp"
#include "archive/container/mpeg.hpp"
#include "archive/container/y4m.hpp"
#include "base/error.hpp"
#include "image/luma.hpp"

namespace agelens {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

// Recorders append signatures and padding. So each of these answers no where it finds something
// other than a packet.

bool avi_overruns(Headers& file) {
  uint64_t at = 0;
  while (file.text(at, 4) == "RIFF") {
    const uint64_t length = file.little_endian(at + 4, 4);
    if (length == UINT32_MAX) return false;  // Written to a pipe.
    at += 8 + length;
  }
  return at > file.size();
}

/// The header object, then the data object. Each has its length after an id of 16 bytes.
bool asf_overruns(Headers& file) {
  const uint64_t data = file.little_endian(16, 8);
  return data > file.size() || file.little_endian(data + 16, 8) > file.size() - data;
}

bool flv_overruns(Headers& file) {
  constexpr std::array<uint64_t, 3> kTags = {8, 9, 18};  // Sound, video and script.
  uint64_t at = file.number(5, 4) + 4;
  while (std::ranges::count(kTags, file.number(at, 1)) > 0) at += 11 + file.number(at + 1, 3) + 4;
  return at > file.size();
}

bool ogg_overruns(Headers& file) {
  const uint64_t page = file.last("OggS\0"sv);
  const auto segments = static_cast<int>(file.number(page + 26, 1));
  uint64_t end = page + 27 + segments;
  for (const uint8_t length : file.text(page + 27, segments)) end += length;
  return end > file.size();
}

}  // namespace

const char* unreadable_kind(std::string_view head) {
  if (head.starts_with("DHAV") || head.starts_with("DAHUA")) return "a Dahua recording";
  if (head.starts_with("GIF8")) return "a GIF";
  if (const std::optional<Y4m> y4m = y4m_header(head)) {
    refuse_huge_frame(y4m->width, y4m->height);
    if (y4m->frame_bytes == 0) return "Y4M in other than 8-bit 4:2:0, 4:2:2 or 4:4:4";
  }
  return nullptr;
}

bool is_truncated(const fs::path& path) {
  Headers file(path);
  if (is_mp4(file)) return mp4_overruns(file);
  if (is_matroska(file)) return matroska_overruns(file);
  if (file.text(8, 4) == "AVI ") return avi_overruns(file);
  if (file.starts_with("\x30\x26\xB2\x75")) return asf_overruns(file);
  if (file.starts_with("FLV\1")) return flv_overruns(file);
  if (file.starts_with("OggS")) return ogg_overruns(file);
  if (const std::optional<Y4m> y4m = y4m_header(file.head())) return y4m_overruns(file, *y4m);
  return mpeg_overruns(file);
}

const char* upright_direction(const fs::path& path) {
  Headers file(path);
  if (is_mp4(file)) return mp4_direction(file);
  return is_matroska(file) ? matroska_direction(file) : "auto";
}

void refuse_huge_frame(int64_t width, int64_t height) {
  if (std::max(width, height) <= kMaxSide) return;
  throw Error(fmt::format("is {}x{} pixels, and the limit is {} a side", width, height, kMaxSide));
}

}  // namespace agelens
