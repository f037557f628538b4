#include "archive/container/mpeg.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace agelens {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kPackStart = "\0\0\1\xBA"sv;
constexpr uint64_t kPacket = 188;
constexpr uint64_t kSync = 0x47;

bool is_program_stream(Headers& file) {
  // Hikvision's exports have a header of their own.
  return file.starts_with(kPackStart) || file.starts_with("IMKH");
}

/// In a program stream, where the pack header or the packet at `at` ends; `at` if there is none.
uint64_t after(Headers& file, uint64_t at) {
  const uint64_t code = file.number(at, 4);
  if (code < 0x1BA || code > 0x1FF) return at;
  if (code > 0x1BA) return at + 6 + file.number(at + 4, 2);
  const bool is_mpeg2 = file.number(at + 4, 1) >> 6 == 1;
  return at + (is_mpeg2 ? 14 + (file.number(at + 13, 1) & 7) : 12);
}

/// The bytes from one packet of a transport stream to the next, which are 192 where a time stands
/// before each; 0 for another kind of file.
uint64_t transport_step(Headers& file) {
  for (const uint64_t step : {kPacket, kPacket + 4}) {
    const auto is_packet = [&](uint64_t i) { return file.number(i * step - kPacket, 1) == kSync; };
    if (std::ranges::all_of(std::array<uint64_t, 4>{1, 2, 3, 4}, is_packet)) return step;
  }
  return 0;
}

bool starts_sound(Headers& file, uint64_t at) {
  const uint64_t code = file.number(at, 4);
  return code >= 0x1C0 && code <= 0x1DF;
}

}  // namespace

bool mpeg_overruns(Headers& file) {
  if (is_program_stream(file)) {
    uint64_t at = file.last(kPackStart);
    while (after(file, at) > at) at = after(file, at);
    return at > file.size();
  }
  const uint64_t step = transport_step(file);
  return step > 0 && file.number((file.size() / step + 1) * step - kPacket, 1) == kSync;
}

size_t mpeg_sound_tracks(Headers file) {
  std::set<uint64_t> ids;
  const uint64_t end = std::min(file.size(), kMpegOpening);
  if (is_program_stream(file)) {
    const uint64_t first = std::min(file.head().find(kPackStart), end);
    for (uint64_t at = first; at < end && after(file, at) > at; at = after(file, at)) {
      if (starts_sound(file, at)) ids.insert(file.number(at, 4));
    }
  }
  const uint64_t step = transport_step(file);
  for (uint64_t at = step - kPacket; step > 0 && at < end; at += step) {
    const uint64_t header = file.number(at, 4);
    if ((header & 0x400000) == 0) continue;  // No payload starts here.
    const uint64_t adaptation = (header & 0x20) != 0 ? 1 + file.number(at + 4, 1) : 0;
    if (starts_sound(file, at + 4 + adaptation)) ids.insert(header >> 8 & 0x1FFF);
  }
  return ids.size();
}

}  // namespace agelens
