#pragma once

#include <gst/base/gstbasetransform.h>

namespace agelens {

/// Makes a new `videoflip` turn video as its tags say, and pass upright video through. In
/// GStreamer 1.22 it would copy every frame until a tag changed its direction.
inline void turn_by_tags(GstElement* flip) {
  gst_util_set_object_arg(G_OBJECT(flip), "video-direction", "auto");
  gst_base_transform_set_passthrough(GST_BASE_TRANSFORM(flip), TRUE);
}

}  // namespace agelens
