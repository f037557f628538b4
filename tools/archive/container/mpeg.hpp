#pragma once

#include <filesystem>

#include "archive/container/headers.hpp"

namespace agelens {

// MPEG program and transport streams. Both functions answer no for a file of another kind.

bool mpeg_overruns(Headers& file);

/// Whether its first megabytes hold packets of sound. Recorders give G.711 and its like a private
/// stream type, which GStreamer's demuxers pass over in silence.
bool has_mpeg_sound(const std::filesystem::path& path);

}  // namespace agelens
