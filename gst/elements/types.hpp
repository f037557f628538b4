#pragma once

#include "host/stage.hpp"

namespace agelens {

ElementType face_detect_type();
ElementType focus_type();
ElementType estimate_type();
ElementType publish_type();
ElementType overlay_type();

}  // namespace agelens
