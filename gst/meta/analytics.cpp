#include "meta/analytics.hpp"

#ifdef AGELENS_ANALYTICS

#include <gst/analytics/analytics.h>

#include "meta/regions.hpp"
#include "record/geometry.hpp"

namespace agelens {
namespace {

constexpr float kIntervalLevel = 0.9F;
constexpr auto kRelated = GST_ANALYTICS_REL_TYPE_RELATE_TO;

void relate(const GstAnalyticsMtd& a, const GstAnalyticsMtd& b) {
  gst_analytics_relation_meta_set_relation(a.meta, kRelated, a.id, b.id);
  gst_analytics_relation_meta_set_relation(a.meta, kRelated, b.id, a.id);
}

/// The tracked face detections, by track.
std::map<TrackId, GstAnalyticsODMtd> detections_in(GstAnalyticsRelationMeta* meta) {
  std::map<TrackId, GstAnalyticsODMtd> detections;
  gpointer state = nullptr;
  GstAnalyticsODMtd detection;
  while (gst_analytics_relation_meta_iterate(meta, &state, gst_analytics_od_mtd_get_mtd_type(),
                                             &detection)) {
    GstAnalyticsTrackingMtd tracking;
    guint64 track = 0;
    if (gst_analytics_od_mtd_get_obj_type(&detection) == face_quark() &&
        gst_analytics_relation_meta_get_direct_related(meta, detection.id, kRelated,
                                                       gst_analytics_tracking_mtd_get_mtd_type(),
                                                       nullptr, &tracking) &&
        gst_analytics_tracking_mtd_get_info(&tracking, &track, nullptr, nullptr, nullptr)) {
      detections[track] = detection;
    }
  }
  return detections;
}

}  // namespace

void AnalyticsMirror::add_faces(GstBuffer* buffer, const FrameRecord& record) {
  forget_ended(first_seen_, record);
  if (record.faces.empty()) return;
  GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(buffer);
  if (meta == nullptr) {
    // Three entries a face. Growing the table of relations copies it each time.
    GstAnalyticsRelationMetaInitParams room{3 * record.faces.size(), 256 * record.faces.size()};
    meta = gst_buffer_add_analytics_relation_meta_full(buffer, &room);
  }
  const GstClockTime now = GST_BUFFER_PTS(buffer);
  for (const Face& face : record.faces) {
    const cv::Rect box = whole_pixels(face.box, {record.width, record.height});
    const GstClockTime first = first_seen_.try_emplace(face.track, now).first->second;
    GstAnalyticsODMtd detection;
    GstAnalyticsTrackingMtd tracking;
    if (gst_analytics_relation_meta_add_od_mtd(meta, face_quark(), box.x, box.y, box.width,
                                               box.height, face.confidence, &detection) &&
        gst_analytics_relation_meta_add_tracking_mtd(meta, face.track, first, &tracking)) {
      gst_analytics_tracking_mtd_update_last_seen(&tracking, now);
      relate(detection, tracking);
    }
  }
}

void AnalyticsMirror::add_ages(GstBuffer* buffer, const FrameRecord& record) {
  GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(buffer);
  if (meta == nullptr) return;
  const std::map<TrackId, GstAnalyticsODMtd> detections = detections_in(meta);
  for (const Face& face : record.faces) {
    const auto detection = detections.find(face.track);
    if (!face.age || detection == detections.end()) continue;
    // A quark is never freed, but there are only some thousands of intervals.
    const std::string label = std::to_string(face.age->low) + "-" + std::to_string(face.age->high);
    GstAnalyticsClsMtd age;
    if (gst_analytics_relation_meta_add_one_cls_mtd(meta, kIntervalLevel,
                                                    g_quark_from_string(label.c_str()), &age)) {
      relate(detection->second, age);
    }
  }
}

}  // namespace agelens

#else

namespace agelens {

void AnalyticsMirror::add_faces(GstBuffer* /*buffer*/, const FrameRecord& /*record*/) {}

void AnalyticsMirror::add_ages(GstBuffer* /*buffer*/, const FrameRecord& /*record*/) {}

}  // namespace agelens

#endif
