#pragma once

#include <map>
#include <vector>

#include "record/record.hpp"
#include "zones/zones.hpp"

namespace agelens {

/// Tells the faces of one stream which zones they are in. One thread at a time.
///
/// A face enters a zone with its centre, and leaves once that is a little way outside, so that
/// someone who stands on the edge does not flicker.
class Zoner {
 public:
  /// Sets each face's `zones`, and moves faces in an exclusion from `faces` to `doubtful`, where
  /// masking still covers them.
  void place(const std::vector<Zone>& zones, FrameRecord& record);

 private:
  std::vector<Zone> zones_;
  cv::Size size_;
  std::vector<std::vector<cv::Point2f>> outlines_;  ///< Of `zones_`, in pixels.
  std::vector<cv::Rect2f> bounds_;                  ///< Of the outlines.
  std::map<TrackId, std::vector<bool>> inside_;     ///< For each of `zones_`.
};

}  // namespace agelens
