#include "archive/media/container.hpp"

#include <glib.h>

#include <algorithm>
#include <array>
#include <bit>

#include "archive/media/headers.hpp"
#include "archive/media/mp4.hpp"

namespace agelens {
namespace {

namespace fs = std::filesystem;

bool matroska_overruns(Headers& file) {
  constexpr int kLongestId = 4;
  for (uint64_t at = 0; at < file.size();) {
    const auto width_at = [&](uint64_t place) {
      return std::countl_zero(static_cast<uint8_t>(file.number(place, 1))) + 1;
    };
    if (width_at(at) > kLongestId) return false;
    const bool is_segment = file.number(at, kLongestId) == 0x18538067;
    at += width_at(at);
    const int width = width_at(at);
    if (width > 8) return at >= file.size();
    const uint64_t unknown = (uint64_t{1} << 7 * width) - 1;
    const uint64_t length = file.number(at, width) & unknown;
    at += width;
    if (length == unknown) continue;  // Written live, so go by what it holds.
    at += length;
    if (at > file.size() || is_segment) return at > file.size();
  }
  return false;
}

bool avi_overruns(Headers& file) {
  uint64_t at = 0;
  while (file.text(at, 4) == "RIFF") {
    const uint32_t length = GUINT32_SWAP_LE_BE(file.number(at + 4, 4));
    if (length == UINT32_MAX) return false;  // Written to a pipe.
    at += uint64_t{8} + length;
  }
  return at > file.size();
}

bool is_transport_stream(Headers& file, int packet) {
  const int sync = packet - 188;
  return std::ranges::all_of(std::array{0, 1, 2, 3},
                             [&](int i) { return file.number(sync + i * packet, 1) == 0x47; });
}

}  // namespace

bool is_dahua(const fs::path& path) {
  Headers file(path);
  return file.text(0, 4) == "DHAV" || file.text(0, 5) == "DAHUA";
}

bool is_truncated(const fs::path& path) {
  Headers file(path);
  if (is_mp4(file)) return mp4_overruns(file);
  if (file.number(0, 4) == 0x1A45DFA3) return matroska_overruns(file);
  if (file.text(8, 4) == "AVI ") return avi_overruns(file);
  for (const int packet : {188, 192}) {
    if (is_transport_stream(file, packet)) return file.size() % packet != 0;
  }
  return false;
}

}  // namespace agelens
