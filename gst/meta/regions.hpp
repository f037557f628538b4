#pragma once

#include <gst/video/video.h>

#include <vector>

#include "record/record.hpp"

namespace agelens {

using Region = GstVideoRegionOfInterestMeta;

/// The type of a face's region.
GQuark face_quark();

/// The id that a track's region has.
inline int region_id(TrackId track) {
  return static_cast<int>(track & G_MAXINT);
}

/// A region's box, which may lie anywhere. Detectors let a negative position wrap around.
cv::Rect2f box_of(const Region& region);

/// The `face` region metas that a buffer had at construction, ours and other detectors'.
class FaceRegions {
 public:
  explicit FaceRegions(GstBuffer* buffer);

  [[nodiscard]] const std::vector<Region*>& all() const { return regions_; }

  /// The track's region, or null. Should a foreign one have the same id, the one nearer to `box`.
  [[nodiscard]] Region* find(TrackId track, const cv::Rect2f& box) const;

 private:
  std::vector<Region*> regions_;  ///< By id.
};

/// Moves `region` to `box`, or if it is null adds one to the writable buffer.
void place_region(GstBuffer* buffer, Region* region, TrackId track, const cv::Rect& box);

}  // namespace agelens
