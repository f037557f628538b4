// Faults that users of other video analysers have met, and stress. Those that concern formats,
// metas, time, masks, memory or real people are with those subjects.

#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>
#include <set>
#include <thread>

#include "harness.hpp"
#include "record/json.hpp"
#include "scenes.hpp"

namespace agelens::testing {
namespace {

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

}  // namespace
}  // namespace agelens::testing
