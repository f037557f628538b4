#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

// What we must know of a video file that GStreamer's demuxers do not tell.

namespace agelens {

bool is_dahua(const std::filesystem::path& path);

/// Whether a file ends before its container says that it does. Most demuxers take that for a
/// proper end.
bool is_truncated(const std::filesystem::path& path);

struct BytePatch {
  uint64_t offset;
  std::string bytes;
};

/// qtdemux 1.22 ends a stream at the first key frame whose stored time is past the movie's
/// duration, so an MP4 that was trimmed without re-encoding loses its last frames and sound. For
/// such a file, this is the duration to show it; the tracks' edit lists still decide what plays.
std::optional<BytePatch> trimmed_mp4_patch(const std::filesystem::path& path);

}  // namespace agelens
