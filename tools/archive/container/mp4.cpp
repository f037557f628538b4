#include "archive/container/mp4.hpp"

#include <glib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <opencv2/core.hpp>

namespace agelens {
namespace {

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
  size_t bytes;
  double ticks_a_second;
  double seconds;

  /// Adds the patch that makes it `longer`, if that fits.
  void lengthen(double longer, std::vector<BytePatch>& patches) {
    const double ticks = longer * ticks_a_second;
    if (ticks >= (bytes == 4 ? 0x1p32 : 0x1p63)) return;
    const uint64_t big_endian = GUINT64_TO_BE(static_cast<uint64_t>(ticks));
    patches.push_back({at, {reinterpret_cast<const char*>(&big_endian) + 8 - bytes, bytes}});
    seconds = longer;
  }
};

Duration duration_in(Headers& file, const Box& header) {
  const size_t bytes = file.number(header.start, 1) == 1 ? 8 : 4;
  const uint64_t at = header.start + 8 + 2 * bytes;
  const auto rate = static_cast<double>(file.number(at - 4, 4));
  return {at, bytes, rate,
          header.end == 0 || rate == 0
              ? 0
              : static_cast<double>(file.number(at, static_cast<int>(bytes))) / rate};
}

/// What turns and mirrors a row vector, from the header of a movie or of a track. `at` is where it
/// stands in the header's first version.
cv::Matx22d matrix_in(Headers& file, const Box& header, uint64_t at) {
  at += header.start + (file.number(header.start, 1) == 1 ? 12 : 0);
  const auto entry = [&](uint64_t i) -> double {
    return static_cast<int32_t>(file.number(at + 4 * i, 4));
  };
  return {entry(0), entry(1), entry(3), entry(4)};
}

struct Track {
  std::string kind;  ///< "vide", "soun" or another.
  cv::Matx22d matrix;
  bool edited;
  Duration stored;
};

std::vector<Track> tracks_in(Headers& file, const Box& movie) {
  std::vector<Track> tracks;
  for (const Box& track : boxes_in(file, movie)) {
    if (track.type != "trak") continue;
    const Box media = box_in(file, track, "mdia");
    tracks.push_back({file.text(box_in(file, media, "hdlr").start + 8, 4),
                      matrix_in(file, box_in(file, track, "tkhd"), 40),
                      box_in(file, track, "edts").end != 0,
                      duration_in(file, box_in(file, media, "mdhd"))});
  }
  return tracks;
}

/// qtdemux ends a stream at the first key frame whose stored time is past the movie's duration, so
/// a file that was trimmed without re-encoding would lose its last frames and sound.
void cover_trimmed_tracks(Duration& movie, const std::vector<Track>& tracks,
                          std::vector<BytePatch>& patches) {
  constexpr double kLeastTrim = 0.05;  // Seconds. An audio encoder's lead-in is less.
  constexpr double kMostTrim = 600;    // More is a header that means nothing.
  double longest = 0;
  for (const Track& track : tracks) {
    if (track.edited && track.stored.seconds < movie.seconds + kMostTrim) {
      longest = std::max(longest, track.stored.seconds);
    }
  }
  if (longest >= movie.seconds + kLeastTrim) movie.lengthen(longest, patches);
}

/// qtdemux takes any track that lasts under a fifth of the movie for a preview picture, and drops
/// it in silence. That is right only for a video beside a longer one.
void save_short_tracks(const Duration& movie, std::vector<Track>& tracks,
                       std::vector<BytePatch>& patches) {
  const auto is_short = [&](const Track& track) {
    return track.stored.seconds > 0 && track.stored.seconds < 0.21 * movie.seconds;
  };
  const bool has_long_video = std::ranges::any_of(
      tracks, [&](const Track& track) { return track.kind == "vide" && !is_short(track); });
  for (Track& track : tracks) {
    if (is_short(track) && (track.kind == "soun" || (track.kind == "vide" && !has_long_video))) {
      track.stored.lengthen(movie.seconds, patches);
    }
  }
}

}  // namespace

bool is_mp4(Headers& file) {
  // Older QuickTime files do not state their type.
  constexpr std::array kFirstBoxes = {"ftyp", "moov", "mdat", "wide", "free", "skip"};
  return std::ranges::count(kFirstBoxes, file.text(4, 4)) > 0;
}

bool mp4_overruns(Headers& file) {
  // Recorders append signatures and other trailers, which are no boxes.
  return std::ranges::any_of(boxes_in(file, {.end = file.size()}), [&](const Box& box) {
    return box.end > file.size() &&
           (box.type == "mdat" || box.type == "moov" || box.type == "moof");
  });
}

const char* mp4_direction(Headers& file) {
  const Box movie = box_in(file, {.end = file.size()}, "moov");
  const std::vector<Track> tracks = tracks_in(file, movie);
  const auto video = std::ranges::find(tracks, "vide", &Track::kind);
  if (video == tracks.end()) return "auto";
  const cv::Matx22d both = video->matrix * matrix_in(file, box_in(file, movie, "mvhd"), 36);
  if (std::abs(both(0, 1)) > std::abs(both(0, 0))) {
    if (both(0, 1) > 0) return both(1, 0) > 0 ? "ul-lr" : "90r";
    return both(1, 0) > 0 ? "90l" : "ur-ll";
  }
  if (both(0, 0) < 0) return both(1, 1) < 0 ? "180" : "horiz";
  return both(1, 1) < 0 ? "vert" : "auto";
}

std::vector<BytePatch> mp4_patches(const std::filesystem::path& path) {
  Headers file(path);
  if (!is_mp4(file)) return {};
  const Box index = box_in(file, {.end = file.size()}, "moov");
  Duration movie = duration_in(file, box_in(file, index, "mvhd"));
  if (movie.seconds == 0) return {};
  std::vector<Track> tracks = tracks_in(file, index);
  std::vector<BytePatch> patches;
  cover_trimmed_tracks(movie, tracks, patches);
  save_short_tracks(movie, tracks, patches);
  return patches;
}

}  // namespace agelens
