#pragma once

#include <gst/gst.h>

#include <string>
#include <vector>

#include "record/record.hpp"
#include "zones/zones.hpp"

namespace agelens::watch {

/// A frame as a JPEG, with a grid of tenths to read corners from, its zones in green, its
/// exclusions in red and its faces in yellow. Throws Error.
std::string zone_picture(GstSample* frame, const std::vector<Zone>& zones,
                         const FrameRecord& record);

}  // namespace agelens::watch
