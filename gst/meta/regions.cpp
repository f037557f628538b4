#include "meta/regions.hpp"

#include <algorithm>

namespace agelens {

GQuark face_quark() {
  static const GQuark quark = g_quark_from_string("face");
  return quark;
}

cv::Rect2f box_of(const Region& region) {
  return cv::Rect(static_cast<int>(region.x), static_cast<int>(region.y),
                  static_cast<int>(region.w), static_cast<int>(region.h));
}

FaceRegions::FaceRegions(GstBuffer* buffer) {
  gpointer state = nullptr;
  const GType api = GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE;
  while (GstMeta* meta = gst_buffer_iterate_meta_filtered(buffer, &state, api)) {
    auto* region = reinterpret_cast<Region*>(meta);
    if (region->roi_type == face_quark()) regions_.push_back(region);
  }
  // Ours are in order already, and sorting allocates.
  if (!std::ranges::is_sorted(regions_, {}, &Region::id)) {
    std::ranges::stable_sort(regions_, {}, &Region::id);
  }
}

Region* FaceRegions::find(TrackId track, const cv::Rect2f& box) const {
  const auto first = std::ranges::lower_bound(regions_, region_id(track), {}, &Region::id);
  const auto last = std::ranges::upper_bound(regions_, region_id(track), {}, &Region::id);
  if (first == last) return nullptr;
  return *std::ranges::max_element(first, last, {},
                                   [&](Region* region) { return overlap(box_of(*region), box); });
}

void place_region(GstBuffer* buffer, Region* region, TrackId track, const cv::Rect& box) {
  if (region == nullptr) {
    region = gst_buffer_add_video_region_of_interest_meta_id(buffer, face_quark(), 0, 0, 0, 0);
  }
  region->id = region_id(track);
  region->x = box.x;
  region->y = box.y;
  region->w = box.width;
  region->h = box.height;
}

}  // namespace agelens
