#pragma once

#include <string>

#include "watch/config/config.hpp"

namespace agelens::watch {

/// Takes the user and password out of an `rtsp://`, `rtsps://` or `file://` URL. People paste
/// passwords as they are, so `@`, `:` and `/` need no escape, and one that holds `%41` is tried
/// both decoded and as typed. Throws an Error that quotes no part of the URL.
CameraUrl parse_camera_url(const std::string& text);

}  // namespace agelens::watch
