// What events and timestamps do to tracks.

#include <gtest/gtest.h>

#include <thread>

#include "harness.hpp"
#include "scenes.hpp"

namespace agelens::testing {
namespace {

/// The chain, which has been following a face for a second.
class Tracks : public ::testing::Test {
 protected:
  void expect_same_track() {
    const Face face = only_face(harness_.show(scene()));
    EXPECT_EQ(face.track, first_.track);
    EXPECT_GE(age_of(face).samples, age_of(first_).samples);
    EXPECT_EQ(lives(), "new");
  }

  void expect_fresh_track(const std::string& ending, const cv::Mat& picture = scene()) {
    const Face face = only_face(harness_.show(picture, 4));
    EXPECT_GT(face.track, first_.track);
    EXPECT_LT(age_of(face).samples, age_of(first_).samples);
    EXPECT_EQ(lives(), "new end:" + ending + " new");
  }

  void send_segment(double start, double time, double base, double rate = 1) {
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    segment.rate = rate;
    segment.start = static_cast<guint64>(start * GST_SECOND);
    segment.stop = segment.start + 10 * GST_SECOND;
    segment.time = static_cast<guint64>(time * GST_SECOND);
    segment.base = static_cast<guint64>(base * GST_SECOND);
    harness_.send(gst_event_new_segment(&segment));
    harness_.set_time(start);
  }

  std::string lives() { return harness_.messages().lives(); }

  Harness harness_;
  Face first_ = only_face(harness_.show(scene(), 25));
};

TEST_F(Tracks, EndOnceBeforeEosGoesOn) {
  GstPadProbeCallback at_eos = [](GstPad*, GstPadProbeInfo* info, gpointer test) {
    if (GST_EVENT_TYPE(GST_PAD_PROBE_INFO_EVENT(info)) == GST_EVENT_EOS) {
      auto& [harness, seen] = *static_cast<std::pair<Harness*, std::string>*>(test);
      seen = harness->messages().lives();
    }
    return GST_PAD_PROBE_OK;
  };
  std::pair<Harness*, std::string> seen(&harness_, "");
  gst_pad_add_probe(harness_.raw()->sinkpad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, at_eos, &seen,
                    nullptr);
  harness_.send(gst_event_new_eos());
  EXPECT_EQ(seen.second, "new end:eos");
  harness_.set_state(GST_STATE_READY);
  EXPECT_EQ(lives(), "new end:eos");
  EXPECT_EQ(harness_.messages().events.back().end, 0.96);
}

TEST_F(Tracks, EndAtFlushStopAndNotAtFlushStart) {
  std::thread([&] { harness_.send(gst_event_new_flush_start()); }).join();
  EXPECT_EQ(lives(), "new");
  harness_.flush();
  EXPECT_EQ(lives(), "new end:flush");
  expect_fresh_track("flush");
}

TEST_F(Tracks, EndOnStopAndDoNotComeBack) {
  harness_.set_state(GST_STATE_READY);
  EXPECT_EQ(lives(), "new end:stop");
  harness_.set_state(GST_STATE_PLAYING);
  expect_fresh_track("stop");
}

TEST_F(Tracks, OutliveAPause) {
  harness_.set_state(GST_STATE_PAUSED);
  harness_.set_state(GST_STATE_PLAYING);
  expect_same_track();
}

TEST_F(Tracks, EndWithANewStreamButNotWithTheSameOne) {
  GstEvent* start = gst_pad_get_sticky_event(harness_.raw()->srcpad, GST_EVENT_STREAM_START, 0);
  harness_.send(gst_event_make_writable(start));
  expect_same_track();
  harness_.send(gst_event_new_stream_start("another"));
  EXPECT_EQ(lives(), "new end:restart");
  harness_.set_video({});
  expect_fresh_track("restart");
}

TEST_F(Tracks, OutliveASegmentThatFollowsOn) {
  send_segment(500, 1, 1);
  expect_same_track();
  EXPECT_EQ(harness_.show(scene()).pts, 1.04);
}

TEST_F(Tracks, EndWhenASegmentJumps) {
  send_segment(60, 60, 1);
  expect_fresh_track("restart");
}

TEST_F(Tracks, EndWhenTimestampsStartAgain) {
  harness_.set_time(0);
  expect_fresh_track("restart");
}

TEST_F(Tracks, EndWhenTimestampsLeapAheadAndDoNotLastTheLeap) {
  harness_.set_time(95'444);  // Where MPEG-TS wraps.
  expect_fresh_track("restart");
  harness_.send(gst_event_new_eos());
  for (const Event& event : harness_.messages().events) EXPECT_LT(event.duration, 1);
}

TEST_F(Tracks, OutliveDroppedFramesAndAJolt) {
  harness_.set_time(1.5);
  Buffer buffer = harness_.frame(scene());
  GST_BUFFER_FLAG_SET(buffer.get(), GST_BUFFER_FLAG_DISCONT);
  const double clock = record_of(harness_.push(std::move(buffer))).clock;
  harness_.set_time(1.4);
  EXPECT_GT(harness_.show(scene()).clock, clock);
  expect_same_track();
}

TEST_F(Tracks, TimeOutDuringGapEventsWhichGoOn) {
  const guint before = gst_harness_events_received(harness_.raw());
  harness_.send(gst_event_new_gap(1 * GST_SECOND, GST_SECOND));
  EXPECT_EQ(lives(), "new");
  harness_.send(gst_event_new_gap(2 * GST_SECOND, 3 * GST_SECOND));
  EXPECT_EQ(lives(), "new end:left");
  EXPECT_EQ(gst_harness_events_received(harness_.raw()), before + 2);
  harness_.set_time(5);
  expect_fresh_track("left");
}

TEST_F(Tracks, AreRepeatedWithoutAnalysisOnGapBuffersButNotForLong) {
  const auto push_gap = [&] {
    Buffer buffer = harness_.frame(empty_scene());
    GST_BUFFER_FLAG_SET(buffer.get(), GST_BUFFER_FLAG_GAP);
    return record_of(harness_.push(std::move(buffer)));
  };
  const uint64_t work = harness_.stat("detect", "looks") + harness_.stat("estimate", "readings");
  for (int i = 0; i < 20; ++i) {
    const FrameRecord record = push_gap();
    EXPECT_EQ(record.frame, 25 + i);
    EXPECT_EQ(age_of(only_face(record)).years, age_of(first_).years);
    EXPECT_EQ(only_face(record).quality, first_.quality);
  }
  EXPECT_EQ(harness_.stat("detect", "looks") + harness_.stat("estimate", "readings"), work);
  for (int i = 0; i < 10; ++i) push_gap();
  EXPECT_TRUE(push_gap().faces.empty());
}

TEST_F(Tracks, LetAnEmptyGapBufferPass) {
  Buffer buffer = harness_.stamped(Buffer(gst_buffer_new()));
  GST_BUFFER_FLAG_SET(buffer.get(), GST_BUFFER_FLAG_GAP);
  EXPECT_TRUE(harness_.push(std::move(buffer)));
  expect_same_track();
}

TEST_F(Tracks, OutliveAnotherFormatOrRate) {
  harness_.set_video({.format = "YUY2", .fps = 10});
  expect_same_track();
}

TEST_F(Tracks, EndWithAnotherSize) {
  harness_.set_video({.size = {240, 240}});
  const cv::Mat narrow = frame_with({240, 240}, {{160, 120}});
  expect_fresh_track("restart", narrow);
  EXPECT_EQ(harness_.show(narrow).width, 240);
}

TEST_F(Tracks, RunForwardInReversePlayback) {
  harness_.flush();
  send_segment(0, 0, 0, -1);
  for (int i = 0; i < 25; ++i) {
    harness_.set_time(10 - 0.04 * i);
    harness_.show(scene(160 + i));
  }
  harness_.send(gst_event_new_eos());
  EXPECT_EQ(lives(), "new end:flush new end:eos");
  const Event& end = harness_.messages().events.back();
  EXPECT_NEAR(end.start.value_or(0), 9.04, 1e-6);
  EXPECT_NEAR(end.end.value_or(0), 10, 0.2);
  EXPECT_NEAR(end.duration, 0.96, 0.2);
}

TEST(Time, NotFrameCountsEndsALostTrack) {
  for (const int fps : {2, 50}) {
    Harness harness(kChain, {.fps = fps});
    harness.show(scene(), std::max(fps / 2, 3));
    harness.show(empty_scene(), 2 * fps);
    EXPECT_EQ(harness.messages().lives(), "new") << fps;
    harness.show(empty_scene(), 2 * fps);
    EXPECT_EQ(harness.messages().lives(), "new end:left") << fps;
  }
}

TEST(Time, IsExtrapolatedAndNotPublishedWithoutTimestampsOrARate) {
  Harness harness(kChain, {.fps = 0});
  for (int i = 0; i < 120; ++i) {
    const FrameRecord record =
        record_of(harness.push(buffer_of(i < 10 ? scene() : empty_scene(), {})));
    ASSERT_FALSE(record.pts || record.utc);
  }
  EXPECT_EQ(harness.messages().lives(), "new end:left");
  const Event& end = harness.messages().events.back();
  EXPECT_FALSE(end.start || end.end);
  EXPECT_GT(end.duration, 0);
}

TEST(Time, LapsesStillGiveAges) {
  Harness harness(kChain, {.fps = 0});
  for (int i = 0; i < 6; ++i) {
    harness.set_time(10.0 * i);
    const FrameRecord record = harness.show(scene());
    EXPECT_TRUE(only_face(record).age) << i;
  }
}

TEST(Time, OfDayComesFromTheSendersClock) {
  Harness harness;
  const auto utc_with = [&](const char* clock, GstClockTime time) {
    Buffer buffer = harness.frame(scene());
    const Owned<GstCaps, gst_caps_unref> reference(gst_caps_from_string(clock));
    gst_buffer_add_reference_timestamp_meta(buffer.get(), reference.get(), time,
                                            GST_CLOCK_TIME_NONE);
    return record_of(harness.push(std::move(buffer))).utc;
  };
  EXPECT_EQ(utc_with("timestamp/x-ntp", (1'798'797'602 + 2'208'988'800) * GST_SECOND),
            1'798'797'602);
  EXPECT_EQ(utc_with("timestamp/x-unix", 1'798'797'603 * GST_SECOND), 1'798'797'603);
  EXPECT_FALSE(utc_with("timestamp/x-ntp", 600 * GST_SECOND));
  EXPECT_FALSE(utc_with("timestamp/x-ptp", 1'798'797'603 * GST_SECOND));
  const FrameRecord record = harness.show(scene());
  EXPECT_EQ(record.pts, 0.16);
  EXPECT_FALSE(record.utc);
}

TEST(Time, ThatIsShortDropsNoFrame) {
  Harness harness(kChain + " ! agepublish ! ageoverlay");
  harness.show(scene());
  gst_harness_push_upstream_event(harness.raw(),
                                  gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 5, 60 * GST_SECOND, 0));
  EXPECT_EQ(harness.show(scene()).frame, 1);
}

}  // namespace
}  // namespace agelens::testing
