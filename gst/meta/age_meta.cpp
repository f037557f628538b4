#include "meta/age_meta.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/error.hpp"
#include "meta/record_structure.hpp"
#include "meta/regions.hpp"
#include "record/geometry.hpp"

namespace agelens {
namespace {

const GstMetaInfo* meta_info();

// GStreamer's functions for custom metas look the name up each time, under a lock.
GstCustomMeta* meta_on(GstBuffer* buffer) {
  return reinterpret_cast<GstCustomMeta*>(gst_buffer_get_meta(buffer, meta_info()->api));
}

GstStructure* structure_for_writing(GstBuffer* buffer) {
  GstCustomMeta* meta = meta_on(buffer);
  if (meta == nullptr)
    meta = reinterpret_cast<GstCustomMeta*>(gst_buffer_add_meta(buffer, meta_info(), nullptr));
  return gst_custom_meta_get_structure(meta);
}

/// When the picture's shape changes, `videoscale` either stretches it or adds borders, and does not
/// say which. The record assumes the first; this lets masks cover the second too.
void doubt_borders(FrameRecord& record, const GstVideoInfo& from, const GstVideoInfo& to) {
  const auto shape = [](const GstVideoInfo& info) {
    return static_cast<float>(info.width) * info.par_n / info.par_d / info.height;
  };
  const float ratio = shape(from) / shape(to);
  if (!(std::abs(ratio - 1) > 0.02F)) return;
  const cv::Size2f share(std::min(ratio, 1.0F), std::min(1 / ratio, 1.0F));
  std::vector<cv::Rect2f> boxes = record.doubtful;
  for (const Face& face : record.faces) boxes.push_back(face.box);
  for (const cv::Rect2f& box : boxes) {
    record.doubtful.emplace_back(box.x * share.width + to.width * (1 - share.width) / 2,
                                 box.y * share.height + to.height * (1 - share.height) / 2,
                                 box.width * share.width, box.height * share.height);
  }
}

void scale_meta(GstBuffer* to, GstCustomMeta* meta, GstBuffer* from,
                const GstVideoMetaTransform& scale) {
  const GstVideoInfo& in = *scale.in_info;
  const GstVideoInfo& out = *scale.out_info;
  const FaceRegions regions(from);
  FrameRecord record = record_from(gst_custom_meta_get_structure(meta), regions);
  if (record.width != in.width || record.height != in.height) throw Error("a stale record");
  // The regions scale themselves, with this arithmetic.
  std::vector<cv::Rect> written;
  for (const Face& face : record.faces) {
    const Region* region = regions.find(face.track, face.box);
    const cv::Rect_<int64_t> box = region != nullptr && !differs(box_of(*region), face.box, 2)
                                       ? cv::Rect(box_of(*region))
                                       : whole_pixels(face.box, {in.width, in.height});
    written.emplace_back(box.x * out.width / in.width, box.y * out.height / in.height,
                         box.width * out.width / in.width, box.height * out.height / in.height);
  }
  rescale(record, {out.width, out.height});
  doubt_borders(record, in, out);
  fill(structure_for_writing(to), record, written);
}

void copy_meta(GstBuffer* to, GstCustomMeta* meta) {
  const GstStructure* original = gst_custom_meta_get_structure(meta);
  GstStructure* copy = structure_for_writing(to);
  if (copy == original) return;
  gst_structure_remove_all_fields(copy);
  for (int i = 0; i < gst_structure_n_fields(original); ++i) {
    const char* name = gst_structure_nth_field_name(original, i);
    gst_structure_set_value(copy, name, gst_structure_get_value(original, name));
  }
}

gboolean transform_meta(GstBuffer* to, GstCustomMeta* meta, GstBuffer* from, GQuark type,
                        gpointer data, gpointer /*user_data*/) try {
  if (GST_META_TRANSFORM_IS_COPY(type)) {
    copy_meta(to, meta);
  } else if (GST_VIDEO_META_TRANSFORM_IS_SCALE(type)) {
    scale_meta(to, meta, from, *static_cast<GstVideoMetaTransform*>(data));
  } else {
    return FALSE;
  }
  return TRUE;
} catch (const std::exception&) {
  return FALSE;
}

const GstMetaInfo* meta_info() {
  static const GstMetaInfo* const info = [] {
    // The plugin and a program may each hold this code.
    if (const GstMetaInfo* known = gst_meta_get_info(kAgeMetaName)) return known;
    std::array<const char*, 4> tags{GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
                                    GST_META_TAG_VIDEO_ORIENTATION_STR, nullptr};
    return gst_meta_register_custom(kAgeMetaName, tags.data(), transform_meta, nullptr, nullptr);
  }();
  return info;
}

/// Removes the regions of the meta's faces that `record` no longer has.
void remove_stale_regions(GstBuffer* buffer, GstCustomMeta* meta, const FrameRecord& record) try {
  std::set<int> stale;
  for (const TrackId track : tracks_in(gst_custom_meta_get_structure(meta))) {
    stale.insert(region_id(track));
  }
  for (const Face& face : record.faces) stale.erase(region_id(face.track));
  if (stale.empty()) return;
  const FaceRegions regions(buffer);
  for (Region* region : regions.all()) {
    if (stale.contains(region->id)) gst_buffer_remove_meta(buffer, &region->meta);
  }
} catch (const Error&) {  // A malformed meta names no regions.
}

}  // namespace

void register_age_meta() {
  meta_info();
}

std::optional<FrameRecord> read_record(GstBuffer* buffer) try {
  GstCustomMeta* meta = meta_on(buffer);
  if (meta == nullptr) return std::nullopt;
  return record_from(gst_custom_meta_get_structure(meta), FaceRegions(buffer));
} catch (const Error&) {
  return std::nullopt;
}

void write_record(GstBuffer* buffer, const FrameRecord& record) {
  GstCustomMeta* old = meta_on(buffer);
  if (old != nullptr) remove_stale_regions(buffer, old, record);
  const FaceRegions regions(buffer);
  std::vector<cv::Rect> written;
  written.reserve(record.faces.size());
  for (const Face& face : record.faces) {
    const cv::Rect box =
        written.emplace_back(whole_pixels(face.box, {record.width, record.height}));
    Region* region = regions.find(face.track, box);
    // Before our first meta, a region elsewhere with this id is another detector's.
    if (old == nullptr && region != nullptr && overlap(box_of(*region), box) == 0) region = nullptr;
    place_region(buffer, region, face.track, box);
  }
  fill(structure_for_writing(buffer), record, written);
}

void amend_record(GstBuffer* buffer, const FrameRecord& record, Part part) {
  if (!amend(structure_for_writing(buffer), record, part)) write_record(buffer, record);
}

}  // namespace agelens
