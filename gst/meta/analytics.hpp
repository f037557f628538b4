#pragma once

#include <gst/gst.h>

#include <map>

#include "record/record.hpp"

namespace agelens {

/// Repeats one stream's records as GstAnalytics entries, for elements that know only those. Before
/// GStreamer 1.24, which lacks them, it does nothing. Buffers must be writable.
class AnalyticsMirror {
 public:
  /// A `face` detection for each face, related to a tracking entry.
  void add_faces(GstBuffer* buffer, const FrameRecord& record);

  /// Relates to each of those detections a classification such as `27-43`, at the level 0.9.
  static void add_ages(GstBuffer* buffer, const FrameRecord& record);

 private:
  std::map<TrackId, GstClockTime> first_seen_;
};

}  // namespace agelens
