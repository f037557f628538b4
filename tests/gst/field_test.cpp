// Faults that users of other video analysers have met, and stress. Those that concern formats,
// metas, time or masks are with those subjects.

#include <gtest/gtest.h>
#include <malloc.h>

#include <fstream>
#include <opencv2/imgproc.hpp>
#include <set>
#include <thread>

#include "base/error.hpp"
#include "detect/still_detector.hpp"
#include "harness.hpp"
#include "photo/read_photo.hpp"
#include "record/json.hpp"
#include "scenes.hpp"
#include "support/support.hpp"

extern "C" [[gnu::weak]] size_t __sanitizer_get_current_allocated_bytes();

namespace agelens::testing {
namespace {

/// A sanitizer has a heap of its own, of which mallinfo knows nothing.
int64_t heap_in_use() {
  return static_cast<int64_t>(__sanitizer_get_current_allocated_bytes != nullptr
                                  ? __sanitizer_get_current_allocated_bytes()
                                  : mallinfo2().uordblks + mallinfo2().hblkhd);
}

cv::Mat noisy(const cv::Mat& picture, cv::RNG& random, double deviation) {
  cv::Mat noise(picture.size(), CV_16S);
  random.fill(noise, cv::RNG::NORMAL, 0, deviation);
  cv::Mat sum;
  cv::add(picture, noise, sum, cv::noArray(), CV_8U);
  return sum;
}

TEST(Field, BoxesAndLandmarksAreInTheInputsPixels) {
  const cv::Mat small = frame_with({640, 480}, {{400, 200}}, 1.5);
  cv::Mat large;
  cv::resize(small, large, {1920, 1440}, 0, 0, cv::INTER_CUBIC);
  const Face a = only_face(Harness(kChain, {.size = small.size()}).show(small, 10));
  const Face b = only_face(Harness(kChain, {.size = large.size()}).show(large, 10));
  EXPECT_GT(overlap(a.box, {b.box.tl() / 3, b.box.br() / 3}), 0.8);
  for (size_t i = 0; i < a.landmarks.size(); ++i)
    EXPECT_LT(cv::norm(a.landmarks[i] - b.landmarks[i] / 3), 5);
}

TEST(Field, AnAgeHoldsStillUnderNoiseAndJitter) {
  cv::RNG random(1);
  Harness harness;
  std::set<float> years;
  for (int i = 0; i < 100; ++i) {
    const cv::Point centre(160 + random.uniform(-2, 3), 120 + random.uniform(-2, 3));
    const FrameRecord record = harness.show(noisy(frame_with({320, 240}, {centre}), random, 4));
    if (i >= 25) years.insert(age_of(only_face(record)).years);
  }
  EXPECT_LE(*years.rbegin() - *years.begin(), 1);
  EXPECT_EQ(harness.messages().lives(), "new");
}

class AtAnyRate : public ::testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Field, AtAnyRate, ::testing::Values(2, 3, 5, 8, 12, 30, 60));

/// It moves half its width a frame, but no faster than a run.
TEST_P(AtAnyRate, AFastFaceKeepsItsIdThroughTwoHiddenFrames) {
  const int step = std::min(30, 360 / GetParam());
  Harness harness(kChain, {.size = {640, 240}, .fps = GetParam()});
  int samples = 0;
  for (int i = 0; i < 16; ++i) {
    const bool hidden = i == 7 || i == 8;
    const FrameRecord record =
        harness.show(frame_with({640, 240}, {{hidden ? -200 : 70 + step * i, 120}}));
    // Above five frames a second, not every frame is searched for a lost face.
    const bool returning = i == 9 && GetParam() > 5;
    if (hidden || returning || i < 2 + GetParam() / 6) continue;
    EXPECT_GE(age_of(only_face(record)).samples, samples);
    samples = age_of(only_face(record)).samples;
  }
  EXPECT_EQ(harness.messages().lives(), "new");
}

TEST_P(AtAnyRate, AFaceHiddenForTwoSecondsIsOneTrack) {
  Harness harness(kChain, {.fps = GetParam()});
  harness.show(scene(), 2 * GetParam());
  harness.show(empty_scene(), 2 * GetParam());
  EXPECT_TRUE(only_face(harness.show(scene(), GetParam())).age);
  EXPECT_EQ(harness.messages().lives(), "new");
}

TEST(Field, ATrackOutlivesTheSwitchToInfrared) {
  cv::RNG random(1);
  Harness harness(kChain, {.format = "I420"});
  const Age day = age_of(only_face(harness.show(tinted(scene()), 50)));
  const uint64_t looks = harness.stat("detect", "looks");
  Age night;
  for (int i = 0; i < 50; ++i)
    night = age_of(only_face(harness.show(noisy(scene() * 0.35, random, 2))));
  EXPECT_TRUE(std::abs(night.years - day.years) <= 5 ||
              night.high - night.low > day.high - day.low);
  EXPECT_EQ(harness.messages().lives(), "new");
  EXPECT_LT(harness.stat("detect", "looks") - looks, 150U);
}

TEST(Field, SmearedFramesGiveNoTrackAndNoRunawayWork) {
  cv::RNG random(1);
  Harness harness;
  for (int i = 0; i < 75; ++i) {
    // After packet loss, a decoder drags a row of blocks down the picture.
    cv::Mat blocks(15, 20, CV_8U);
    random.fill(blocks, cv::RNG::UNIFORM, 0, 256);
    for (int y = random.uniform(1, 15); y < 15; ++y) blocks.row(y - 1).copyTo(blocks.row(y));
    cv::Mat picture;
    cv::resize(blocks, picture, {320, 240}, 0, 0, cv::INTER_NEAREST);
    harness.show(picture);
  }
  EXPECT_EQ(harness.messages().lives(), "");
  EXPECT_LT(harness.stat("detect", "searched"), 25U);
}

TEST(Field, RebuildingOnePipelineLeavesAnotherWithTheSameModelsUnchanged) {
  const auto results = [] {
    Harness harness(kDetect + " source=second ! agefocus ! ageestimate");
    std::string lines;
    for (int i = 0; i < 100; ++i) {
      FrameRecord record = harness.show(scene(110 + i));
      for (Face& face : record.faces) face.track = 0;
      lines += to_json(record);
    }
    return lines;
  };
  const std::string alone = results();
  std::string beside;
  std::thread second([&] { beside = results(); });
  for (int i = 0; i < 50; ++i) Harness().show(scene());
  second.join();
  EXPECT_EQ(beside, alone);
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

TEST(Field, MemoryLevelsOff) {
  EXPECT_LT(heap_growth(2'000, 100), 300'000);
}

// Takes minutes. Run it with --gtest_also_run_disabled_tests.
TEST(Field, DISABLED_MemoryLevelsOffOverAHundredThousandFrames) {
  const int64_t growth = heap_growth(100'000, 1'000);
  RecordProperty("growth", static_cast<int>(growth));
  EXPECT_LT(growth, 300'000);
}

TEST(Field, EndedTracksAreFreedWithinOnePipeline) {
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

TEST(Field, NinetyDaysOfReconnectsLeaveNothingBehind) {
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

TEST(Field, TwoHundredFacesIn4kAreDeferredAndCountedButAllMasked) {
  std::vector<cv::Point> centres;
  centres.reserve(200);
  for (int i = 0; i < 200; ++i) centres.emplace_back(96 + 192 * (i % 20), 108 + 216 * (i / 20));
  const Video video{.size = {3840, 2160}};
  const cv::Mat crowd = frame_with(video.size, centres, 1.4);

  Harness live(kChain, video);
  EXPECT_EQ(live.show(crowd, 15).faces.size(), 200U);
  const uint64_t looks = live.stat("detect", "looks");
  const uint64_t readings = live.stat("estimate", "readings");
  live.show(crowd, 5);
  EXPECT_LT(live.stat("detect", "looks") - looks, 5 * 100U);
  EXPECT_LT(live.stat("estimate", "readings") - readings, 5 * 20U);
  EXPECT_GT(live.stat("detect", "deferred"), 0U);
  EXPECT_GT(live.stat("estimate", "deferred"), 0U);

  Harness masking(kChain + " ! ageoverlay mask=all", video);
  const cv::Mat masked = picture_of(masking.push(masking.frame(crowd)).get(), video);
  for (const cv::Point& centre : centres) {
    ASSERT_EQ(cv::norm(masked(cv::Rect(centre, cv::Size(20, 20))),
                       cv::Mat(20, 20, CV_8UC3, cv::Scalar::all(96))),
              0);
  }
}

/// Real people of known age, from APPA-REAL's validation set.
class People : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(labels_)) GTEST_SKIP() << "needs " << labels_;
  }

  /// The first `count` in the age range whose photo shows one large face, as 120x140 heads.
  std::vector<cv::Mat> heads(int youngest, int oldest, size_t count) {
    std::vector<cv::Mat> found;
    std::ifstream file(labels_);
    std::string name;
    std::getline(file, name);
    for (int age = 0; found.size() < count && std::getline(file >> std::ws, name, ',') >> age;) {
      if (age < youngest || age > oldest) continue;
      const cv::Mat photo = read_photo(labels_.parent_path() / name);
      const std::vector<Detection> faces = detector_->detect(Luma::of(photo), {.threshold = 0.9F});
      if (faces.size() != 1 || faces[0].box.height < 76) continue;
      const float zoom = faces[0].box.height / 76;
      cv::Mat head;
      cv::getRectSubPix(photo, cv::Size(cv::Size2f(120, 140) * zoom), centre_of(faces[0].box),
                        head);
      cv::resize(head, found.emplace_back(), {120, 140}, 0, 0, cv::INTER_AREA);
    }
    if (found.size() < count) throw Error("too few people of that age");
    return found;
  }

  /// Later heads hide earlier ones.
  static cv::Mat staged(const std::vector<std::pair<cv::Mat, int>>& heads_at) {
    cv::Mat picture = empty_scene();
    for (const auto& [head, x] : heads_at) paste_head(picture, head, {x, 120});
    return picture;
  }

  static Age alone(const cv::Mat& head, int limit = 18) {
    return age_of(only_face(
        Harness(kChain + " age-limit=" + std::to_string(limit)).show(staged({{head, 160}}), 12)));
  }

  /// `young` walks right and `old` left. Once they are apart again, each must have kept near to the
  /// age that it gets alone, and a child must not be `over`.
  static void expect_no_blend(const cv::Mat& young, const cv::Mat& old, bool young_in_front) {
    const std::array own{alone(young), alone(old)};
    const float tolerance = (own[1].years - own[0].years) / 3;
    const auto is_over = [](const Age& age) {
      return age.limit && age.limit->verdict == Verdict::kOver;
    };
    Harness harness(kChain + " age-limit=18");
    FrameRecord record;
    for (int x = 60; x <= 260; x += 4) {
      std::vector<std::pair<cv::Mat, int>> heads_at{{young, x}, {old, 320 - x}};
      if (young_in_front) std::swap(heads_at[0], heads_at[1]);
      record = harness.show(staged(heads_at));
      for (const Face& face : record.faces) {
        const float centre = centre_of(face.box).x;
        const bool apart = x >= 210;
        const bool is_young = std::abs(centre - x) < std::abs(centre - (320 - x));
        if (!face.age || !apart) continue;
        EXPECT_NEAR(face.age->years, own.at(is_young ? 0 : 1).years, tolerance) << "at " << x;
        EXPECT_FALSE(is_young && is_over(*face.age) && own[0].years < 14) << "at " << x;
      }
    }
    EXPECT_EQ(record.faces.size(), 2U);
  }

  std::filesystem::path labels_ = shared_data("appa/val.csv");
  std::unique_ptr<StillDetector> detector_ = make_still_detector();
};

TEST_F(People, WhoCrossNeverBlendTheirAges) {
  // The clearest cases, so that a blend cannot hide in the model's own error.
  const auto years = [](const cv::Mat& head) { return alone(head).years; };
  const cv::Mat old = std::ranges::max(heads(68, 75, 5), {}, years);
  for (const auto& [youngest, oldest] : {std::pair(19, 21), {4, 8}}) {
    const cv::Mat young = std::ranges::min(heads(youngest, oldest, 5), {}, years);
    SCOPED_TRACE(youngest);
    expect_no_blend(young, old, true);
    expect_no_blend(young, old, false);
  }
}

TEST_F(People, InheritNoAgeWhenACameraRestarts) {
  const cv::Mat child = heads(4, 8, 1)[0];
  Harness harness;
  harness.show(staged({{heads(68, 75, 1)[0], 160}}), 25);
  harness.set_time(0);
  EXPECT_EQ(age_of(only_face(harness.show(staged({{child, 160}}), 12))).years, alone(child).years);
  EXPECT_EQ(harness.messages().lives(), "new end:restart new");
}

TEST_F(People, WhoAreInfantsAreNeverConfidentAdults) {
  std::vector<float> years;
  for (const cv::Mat& head : heads(0, 5, 20)) {
    const Age age = alone(head);
    EXPECT_NE(age.limit.value_or(LimitCheck{}).verdict, Verdict::kOver);
    years.push_back(age.years);
  }
  std::ranges::sort(years);
  EXPECT_LT((years[9] + years[10]) / 2, 8);
}

}  // namespace
}  // namespace agelens::testing
