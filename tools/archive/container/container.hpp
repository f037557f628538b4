#pragma once

#include <filesystem>
#include <string_view>

// What we must know of a video file that GStreamer's demuxers do not tell.

namespace agelens {

/// What starts with these bytes, such as "a Dahua recording", if GStreamer would hang on it or
/// misread it; else null. Throws Error for frames past the limit that no demuxer would report.
const char* unreadable_kind(std::string_view head);

/// Whether a file ends before its container says that it does. Most demuxers take that for a
/// proper end.
bool is_truncated(const std::filesystem::path& path);

/// The `video-direction` that sets the picture upright: "auto" if the demuxer's tags will do.
const char* upright_direction(const std::filesystem::path& path);

/// Throws Error if a side is past the limit.
void refuse_huge_frame(int64_t width, int64_t height);

}  // namespace agelens
