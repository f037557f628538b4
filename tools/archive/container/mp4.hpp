#pragma once

#include <vector>

#include "archive/container/headers.hpp"

namespace agelens {

bool is_mp4(Headers& file);

/// Whether the file ends inside its index or its media.
bool mp4_overruns(Headers& file);

/// The `video-direction` that the matrices of the movie and its first video ask for. qtdemux 1.22
/// misses some, such as one that is mirrored and turned.
const char* mp4_direction(Headers& file);

struct BytePatch {
  uint64_t offset;
  std::string bytes;
};

/// The durations to show qtdemux 1.22 in place of the file's, so that it plays all of it. Edit
/// lists and sample tables still decide what plays and when. Empty for most files.
std::vector<BytePatch> mp4_patches(const std::filesystem::path& path);

}  // namespace agelens
