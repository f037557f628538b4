// Needs GStreamer 1.24 or later: see tests/gst/test-newest.

#if __has_include(<gst/analytics/analytics.h>)

#include <gst/analytics/analytics.h>
#include <gtest/gtest.h>

#include "harness.hpp"
#include "scenes.hpp"

namespace agelens::testing {
namespace {

GstAnalyticsMtd related(const GstAnalyticsMtd& entry, GstAnalyticsMtdType type) {
  GstAnalyticsMtd other{};
  EXPECT_TRUE(gst_analytics_relation_meta_get_direct_related(
      entry.meta, entry.id, GST_ANALYTICS_REL_TYPE_RELATE_TO, type, nullptr, &other));
  return other;
}

/// `foreign` entries come before ours.
void expect_mirror(const Buffer& buffer, guint foreign = 0) {
  const FrameRecord record = record_of(buffer);
  GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(buffer.get());
  ASSERT_NE(meta, nullptr);
  ASSERT_FALSE(record.faces.empty());
  EXPECT_EQ(gst_buffer_get_n_meta(buffer.get(), GST_ANALYTICS_RELATION_META_API_TYPE), 1U);
  ASSERT_EQ(gst_analytics_relation_get_length(meta), foreign + 3 * record.faces.size());
  guint id = foreign;
  for (const Face& face : record.faces) {
    GstAnalyticsODMtd detection;
    ASSERT_TRUE(gst_analytics_relation_meta_get_od_mtd(meta, id, &detection));
    id += 2;
    cv::Rect box;
    gst_analytics_od_mtd_get_location(&detection, &box.x, &box.y, &box.width, &box.height, nullptr);
    EXPECT_GT(overlap(box, face.box), 0.9);

    GstAnalyticsMtd tracking = related(detection, gst_analytics_tracking_mtd_get_mtd_type());
    guint64 track = 0;
    GstClockTime first = 0;
    GstClockTime last = 0;
    gst_analytics_tracking_mtd_get_info(&tracking, &track, &first, &last, nullptr);
    EXPECT_EQ(track, face.track);
    EXPECT_LT(first, last);
    EXPECT_EQ(last, GST_BUFFER_PTS(buffer.get()));

    GstAnalyticsMtd age = related(detection, gst_analytics_cls_mtd_get_mtd_type());
    EXPECT_EQ(g_quark_to_string(gst_analytics_cls_mtd_get_quark(&age, 0)),
              cv::format("%d-%d", age_of(face).low, age_of(face).high));
  }
}

TEST(Analytics, MirrorsEachFaceAlsoThroughScaling) {
  const cv::Mat picture = frame_with({640, 480}, {{150, 240}, {480, 240}}, 2);
  for (const std::string after :
       {"", " ! videoscale ! video/x-raw,width=320,height=240 ! identity"}) {
    Harness harness(kChain + after, {.size = picture.size()});
    EXPECT_GE(harness.show(picture, 10).faces.size(), 2U);
    expect_mirror(harness.push(harness.frame(picture)));
  }
}

TEST(Analytics, JoinsTheEntriesThatAreThereBehindAnotherDetector) {
  Harness harness("agefocus ! ageestimate");
  Buffer out;
  for (int i = 0; i < 3; ++i) {
    Buffer buffer = harness.frame(scene());
    GstAnalyticsODMtd car;
    gst_analytics_relation_meta_add_od_mtd(gst_buffer_add_analytics_relation_meta(buffer.get()),
                                           g_quark_from_string("car"), 0, 0, 9, 9, 1, &car);
    const cv::Rect box = scene_box();
    gst_buffer_add_video_region_of_interest_meta(buffer.get(), "face", box.x, box.y, box.width,
                                                 box.height);
    out = harness.push(std::move(buffer));
  }
  expect_mirror(out, 1);
}

TEST(Masks, BlankAFrameWhoseRegionsHaveOutlivedItsRecord) {
  for (const char* change : {"videoflip video-direction=horiz", "videocrop left=20"}) {
    Harness harness(kDetect + " ! " + change + " ! agefocus ! ageoverlay name=overlay mask=all");
    for (int i = 0; i < 6; ++i) harness.push(harness.frame(scene()));
    EXPECT_EQ(harness.stat("overlay", "blanked"), 6U) << change;
  }
}

}  // namespace
}  // namespace agelens::testing

#endif
