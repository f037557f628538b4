#pragma once

#include "watch/config/config.hpp"

namespace agelens::watch {

/// Runs the cameras until SIGTERM, SIGINT or SIGHUP. Returns whether everything was saved. Throws
/// Error only for what is wrong from the start.
bool watch(const Config& config);

}  // namespace agelens::watch
