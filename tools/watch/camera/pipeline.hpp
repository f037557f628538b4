#pragma once

#include <gst/gst.h>

#include <string>

#include "meta/owned.hpp"
#include "watch/config/config.hpp"

namespace agelens::watch {

using Pipeline = Owned<GstElement, gst_object_unref>;

/// A camera's pipeline, in the NULL state. One thread receives; another decodes and analyses:
///
///     source ! parsebin ! queue name=backlog ! decodebin ! videoconvert name=decoded ! videoscale
///       ! videoflip ! agefacedetect ! agefocus ! ageestimate ! fakesink name=sink
///
/// Throws Error.
Pipeline make_pipeline(const CameraConfig& camera, const std::string& password);

}  // namespace agelens::watch
