#include <gtest/gtest.h>
#include <malloc.h>

#include "harness.hpp"
#include "scenes.hpp"

extern "C" [[gnu::weak]] size_t __sanitizer_get_current_allocated_bytes();

namespace agelens::testing {
namespace {

/// A sanitizer has a heap of its own, of which mallinfo knows nothing.
int64_t heap_in_use() {
  return static_cast<int64_t>(__sanitizer_get_current_allocated_bytes != nullptr
                                  ? __sanitizer_get_current_allocated_bytes()
                                  : mallinfo2().uordblks + mallinfo2().hblkhd);
}

/// Bytes that the heap has grown by between the first quarter of the run and its end, with a new
/// face every ten frames.
int64_t heap_growth(int frames, int frames_a_pipeline) {
  const Video video{.size = {320, 140}, .fps = 2};
  const std::array pictures{frame_with(video.size, {{60, 70}}),
                            frame_with(video.size, {{260, 70}})};
  int64_t warm = 0;
  int64_t last = 0;
  uint64_t tracks = 0;
  for (int done = 0; done < frames;) {
    Harness harness(kDetect +
                        " source=soak zones=\"a=0,0 1,0 1,1\" ! agefocus ! ageestimate ! "
                        "agepublish frames-location=/dev/null ! ageoverlay",
                    video);
    gst_element_set_bus(harness.raw()->element, nullptr);
    for (int i = 0; i < frames_a_pipeline; i += 10, done += 10)
      harness.show(pictures.at(i / 10 % 2), 10);
    last = heap_in_use();
    if (done <= frames / 4) warm = last;
    tracks += harness.stat("detect", "tracks");
  }
  EXPECT_GE(tracks, frames / 10U);
  return last - warm;
}

TEST(Memory, LevelsOff) {
  EXPECT_LT(heap_growth(2'000, 100), 300'000);
}

// Takes minutes. Run it with --gtest_also_run_disabled_tests.
TEST(Memory, DISABLED_LevelsOffOverAHundredThousandFrames) {
  const int64_t growth = heap_growth(100'000, 1'000);
  RecordProperty("growth", static_cast<int>(growth));
  EXPECT_LT(growth, 300'000);
}

TEST(Memory, EndedTracksAreFreedWithinOnePipeline) {
  Harness harness("agefocus ! ageestimate ! agepublish");
  gst_element_set_bus(harness.raw()->element, nullptr);
  const Buffer picture = buffer_of(scene(), {});
  FrameRecord record = record_with({scene_box()});
  int64_t warm = 0;
  for (TrackId track = 1; track <= 1'000; ++track) {
    record.live = {record.faces[0].track = track};
    Buffer buffer = harness.stamped(Buffer(gst_buffer_copy(picture.get())));
    write_record(buffer.get(), record);
    harness.push(std::move(buffer));
    if (track == 200) warm = heap_in_use();
  }
  EXPECT_LT(heap_in_use(), warm + 16'000);  // 20 bytes a track.
}

TEST(Memory, NinetyDaysOfReconnectsLeaveNothingBehind) {
  constexpr int kReconnects = 10'000;
  Harness harness("ageestimate name=estimate min-quality=1 ! agepublish name=publish");
  gst_element_set_bus(harness.raw()->element, nullptr);
  const Buffer picture = buffer_of(scene(), {});
  FrameRecord record = record_with({scene_box()});
  int64_t warm = 0;
  for (int i = 0; i < kReconnects; ++i) {
    record.clock = i * (90.0 * 86'400 / kReconnects);
    record.live = {record.faces[0].track = i + 1};
    harness.set_time(record.clock);
    harness.send(gst_event_new_stream_start(std::to_string(i).c_str()));
    Buffer buffer = harness.stamped(Buffer(gst_buffer_copy(picture.get())));
    write_record(buffer.get(), record);
    harness.push(std::move(buffer));
    while (GstEvent* event = gst_harness_try_pull_event(harness.raw())) gst_event_unref(event);
    if (i == kReconnects / 5) warm = heap_in_use();
  }
  EXPECT_LT(heap_in_use(), warm + 64'000);
  harness.send(gst_event_new_eos());
  for (const char* name : {"estimate", "publish"}) {
    EXPECT_EQ(harness.stat(name, "events"), 2U * kReconnects);
  }
}

}  // namespace
}  // namespace agelens::testing
