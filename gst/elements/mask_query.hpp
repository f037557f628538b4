#pragma once

#include <gst/gst.h>

// How an element learns that its records will be used for masking. It asks before each frame, so
// the answer is right from the first, whenever the overlay was linked or its property set.

namespace agelens {

/// Whether an `ageoverlay` downstream of one of our elements is masking.
bool is_masked_downstream(GstElement* element);

/// Says yes, if `query` is that question. Returns whether it was.
bool confirm_masking(GstQuery* query);

}  // namespace agelens
