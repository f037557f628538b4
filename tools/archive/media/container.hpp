#pragma once

#include <filesystem>

// What we must know of a video file that GStreamer's demuxers do not tell.

namespace agelens {

bool is_dahua(const std::filesystem::path& path);

/// Whether a file ends before its container says that it does. Most demuxers take that for a
/// proper end.
bool is_truncated(const std::filesystem::path& path);

}  // namespace agelens
