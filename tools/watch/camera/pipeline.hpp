#pragma once

#include <string>

#include "video/pipeline.hpp"
#include "watch/config/config.hpp"

namespace agelens::watch {

/// A camera's pipeline, in the NULL state. One thread receives; another decodes and analyses:
///
///     source ! parsebin ! queue ! decodebin ! upright steps ! agefacedetect ! agefocus
///       ! ageestimate ! fakesink
struct CameraPipeline : Pipeline {
  /// Throws Error.
  CameraPipeline(const CameraConfig& camera, const std::string& password);

  GstElement* backlog;            ///< The queue of coded frames.
  GstElement* decoded = nullptr;  ///< The first step after the decoder.
  GstElement* sink;
};

}  // namespace agelens::watch
