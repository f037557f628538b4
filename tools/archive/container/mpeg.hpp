#pragma once

#include "archive/container/headers.hpp"

namespace agelens {

// MPEG program and transport streams. A file of another kind does not overrun, and has no sound.

/// Every track has shown itself within these first bytes.
inline constexpr uint64_t kMpegOpening = 4 << 20;

bool mpeg_overruns(Headers& file);

/// Recorders give G.711 and its like a private stream type, which GStreamer's demuxers pass over in
/// silence. This counts those tracks too.
size_t mpeg_sound_tracks(Headers file);

}  // namespace agelens
