// Built in place of analytics.cpp where GStreamer has no analytics library.

#include "meta/analytics.hpp"

namespace agelens {

void AnalyticsMirror::add_faces(GstBuffer* /*buffer*/, const FrameRecord& /*record*/) {}

void AnalyticsMirror::add_ages(GstBuffer* /*buffer*/, const FrameRecord& /*record*/) {}

}  // namespace agelens
