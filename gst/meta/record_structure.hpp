#pragma once

#include <gst/gst.h>

#include <vector>

#include "meta/age_meta.hpp"
#include "meta/regions.hpp"

// A frame record as the GstStructure in a GstAgeMeta. What reads one throws Error if it is
// malformed.

namespace agelens {

/// With any edits that were made to its boxes or to their `regions`.
FrameRecord record_from(const GstStructure* structure, const FaceRegions& regions);

/// `written` has the box of each face's region.
void fill(GstStructure* structure, const FrameRecord& record, const std::vector<cv::Rect>& written);

/// Sets only `part` of each face. Returns false, and sets nothing, if a box has been edited.
bool amend(GstStructure* structure, const FrameRecord& record, Part part);

std::vector<TrackId> tracks_in(const GstStructure* structure);

}  // namespace agelens
