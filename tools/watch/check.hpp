#pragma once

#include <filesystem>

#include "watch/config/config.hpp"

namespace agelens::watch {

struct CheckOptions {
  double seconds = 10;           ///< How long to look through each camera.
  std::filesystem::path frames;  ///< Unless empty, the folder for a frame from each camera.
};

/// Tries every camera, the broker and the files, and prints what it found. Publishes nothing, so it
/// can run beside `watch`. Returns whether all of them work. Throws Error.
bool check(const Config& config, const CheckOptions& options);

}  // namespace agelens::watch
