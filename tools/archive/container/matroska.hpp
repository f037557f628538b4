#pragma once

#include "archive/container/headers.hpp"

namespace agelens {

/// WebM too.
bool is_matroska(Headers& file);

bool matroska_overruns(Headers& file);

/// The `video-direction` that the first video's projection asks for, or "auto". FFmpeg and mkvmerge
/// keep a phone's rotation there, and matroskademux 1.22 ignores it.
const char* matroska_direction(Headers& file);

}  // namespace agelens
