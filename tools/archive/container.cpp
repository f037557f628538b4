#include "archive/container.hpp"

#include <glib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <fstream>
#include <vector>

namespace agelens {
namespace {

namespace fs = std::filesystem;

/// Random access to a file's headers. What lies past the end reads as zeros.
class Headers {
 public:
  explicit Headers(const fs::path& path)
      : file_(path, std::ios::binary), size_(fs::file_size(path)) {}

  [[nodiscard]] uint64_t size() const { return size_; }

  std::string text(uint64_t at, int count) {
    std::string bytes(count, 0);
    file_.clear();
    file_.seekg(static_cast<std::streamoff>(at)).read(bytes.data(), count);
    return bytes;
  }

  /// Big-endian.
  uint64_t number(uint64_t at, int count) {
    uint64_t value = 0;
    for (const char byte : text(at, count)) value = value << 8 | static_cast<uint8_t>(byte);
    return value;
  }

 private:
  std::ifstream file_;
  uint64_t size_;
};

/// A part of an MP4 file, less its header. It may reach past its parent.
struct Box {
  std::string type;
  uint64_t start = 0;
  uint64_t end = 0;
};

std::vector<Box> boxes_in(Headers& file, const Box& parent) {
  constexpr size_t kMost = 1'000'000;
  std::vector<Box> boxes;
  for (uint64_t at = parent.start; at + 8 <= parent.end && boxes.size() < kMost;) {
    const bool wide = file.number(at, 4) == 1;
    const uint64_t length = wide ? file.number(at + 8, 8) : file.number(at, 4);
    if (length < 8) break;  // It runs to the end of the file, or is padding.
    boxes.push_back(
        {file.text(at + 4, 4), at + (wide ? 16 : 8), at + std::min(length, file.size() + 1)});
    at = boxes.back().end;
  }
  return boxes;
}

/// Empty if there is none.
Box box_in(Headers& file, const Box& parent, std::string_view type) {
  const std::vector<Box> boxes = boxes_in(file, parent);
  const auto found = std::ranges::find(boxes, type, &Box::type);
  return found == boxes.end() || found->end > parent.end ? Box{} : *found;
}

/// The duration in the header of a movie or of a track's media.
struct Duration {
  uint64_t at;
  int bytes;
  double ticks_a_second;
  double seconds;
};

Duration duration_in(Headers& file, const Box& header) {
  const int bytes = file.number(header.start, 1) == 1 ? 8 : 4;
  const uint64_t at = header.start + 8 + 2 * bytes;
  const auto rate = static_cast<double>(file.number(at - 4, 4));
  return {at, bytes, rate,
          header.end == 0 || rate == 0 ? 0 : static_cast<double>(file.number(at, bytes)) / rate};
}

bool mp4_overruns(Headers& file) {
  // Recorders append signatures and other trailers, which are no boxes.
  return std::ranges::any_of(boxes_in(file, {.end = file.size()}), [&](const Box& box) {
    return box.end > file.size() &&
           (box.type == "mdat" || box.type == "moov" || box.type == "moof");
  });
}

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
  if (file.text(4, 4) == "ftyp") return mp4_overruns(file);
  if (file.number(0, 4) == 0x1A45DFA3) return matroska_overruns(file);
  if (file.text(8, 4) == "AVI ") return avi_overruns(file);
  for (const int packet : {188, 192}) {
    if (is_transport_stream(file, packet)) return file.size() % packet != 0;
  }
  return false;
}

std::optional<BytePatch> trimmed_mp4_patch(const fs::path& path) {
  constexpr double kLeastTrim = 0.05;  // Seconds. An audio encoder's lead-in is less.
  constexpr double kMostTrim = 600;    // More is a header that means nothing.
  Headers file(path);
  if (file.text(4, 4) != "ftyp") return {};
  const Box movie = box_in(file, {.end = file.size()}, "moov");
  const Duration stated = duration_in(file, box_in(file, movie, "mvhd"));
  double longest = 0;
  for (const Box& track : boxes_in(file, movie)) {
    if (track.type != "trak" || box_in(file, track, "edts").end == 0) continue;
    const double stored =
        duration_in(file, box_in(file, box_in(file, track, "mdia"), "mdhd")).seconds;
    if (stored < stated.seconds + kMostTrim) longest = std::max(longest, stored);
  }
  const double ticks = longest * stated.ticks_a_second;
  if (stated.seconds == 0 || longest < stated.seconds + kLeastTrim ||
      ticks >= (stated.bytes == 4 ? 0x1p32 : 0x1p63)) {
    return {};
  }
  const uint64_t big_endian = GUINT64_TO_BE(static_cast<uint64_t>(ticks));
  return BytePatch{
      stated.at,
      std::string(reinterpret_cast<const char*>(&big_endian) + 8 - stated.bytes, stated.bytes)};
}

}  // namespace agelens
