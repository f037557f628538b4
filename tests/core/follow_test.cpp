#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>
#include <set>

#include "analyse/still_analyser.hpp"
#include "learn/degrade.hpp"
#include "support/footage.hpp"
#include "track/follower.hpp"
#include "track/tracker.hpp"

namespace agelens {
namespace {

using testing::frame_with;

const cv::Size kFrame(640, 360);

class Following : public ::testing::Test {
 protected:
  const FrameRecord& next(const cv::Mat& frame, double seconds = 0.04) {
    record_.clock += seconds;
    follower_.follow(Luma::of(frame), settings_, record_);
    for (const Face& face : record_.faces) ids_.insert(face.track);
    return record_;
  }

  Follower follower_;
  FollowSettings settings_;
  FrameRecord record_;
  std::set<TrackId> ids_;
};

TEST(Stills, FindOneFaceAtEverySize) {
  StillAnalyser analyser;
  for (const double zoom : {0.45, 0.7, 1.0, 1.5, 2.2, 3.5, 6.0, 10.0}) {
    const FrameRecord record =
        analyser.analyse(Luma::of(frame_with({1000, 800}, {{500, 400}}, zoom)), {}, 18);
    ASSERT_EQ(record.faces.size(), 1) << zoom;
    EXPECT_TRUE(record.faces[0].box.contains({500, 400})) << zoom;
    ASSERT_TRUE(record.faces[0].age) << zoom;
    EXPECT_GT(record.faces[0].age->years, 20) << zoom;
  }
}

TEST_F(Following, ReportsANewFaceWithinThreeTenthsOfASecond) {
  const cv::Mat empty = frame_with(kFrame, {});
  for (int wait = 10; wait < 16; ++wait) {
    follower_.reset();
    for (int i = 0; i < wait; ++i) ASSERT_TRUE(next(empty).faces.empty());
    const cv::Mat frame = frame_with(kFrame, {{wait * 100 - 920, 128}}, 0.6);
    for (int i = 0; i < 7; ++i) next(frame);
    EXPECT_EQ(record_.faces.size(), 1) << wait;
  }
}

TEST_F(Following, HardlySearchesAnEmptyNoisyScene) {
  cv::RNG random(1);
  for (int i = 0; i < 100; ++i) {
    cv::Mat frame = frame_with(kFrame, {});
    add_noise(frame, 8, random);
    EXPECT_TRUE(next(frame).faces.empty());
  }
  EXPECT_LT(follower_.counts().searched, 4);
}

TEST_F(Following, KeepsOneIdForAFastFaceThatHidesBriefly) {
  for (int i = 0; i < 14; ++i) {
    const bool hidden = i == 6 || i == 7;
    next(frame_with(kFrame, {{hidden ? -500 : 100 + 28 * i, 180}}), 0.2);
    EXPECT_EQ(record_.faces.size(), hidden ? 0 : 1) << i;
    EXPECT_EQ(record_.doubtful.size(), hidden ? 1 : 0) << i;
  }
  EXPECT_EQ(ids_.size(), 1);
}

TEST_F(Following, KeepsUpWithAWeavingFaceOnFewLooks) {
  for (int i = 0; i < 100; ++i) {
    const cv::Point centre(320 + cvRound(60 * std::cos(i / 8.0)), 180);
    next(frame_with(kFrame, {centre}));
    ASSERT_EQ(record_.faces.size(), 1) << i;
    EXPECT_NEAR(centre_of(record_.faces[0].box).x, centre.x, 12) << i;
  }
  EXPECT_EQ(ids_.size(), 1);
  EXPECT_LT(follower_.counts().looks, 65);  // Sixty beats, and some false proposals.
}

TEST(Appearance, FindsItsPatternNearbyAndNotFarAway) {
  const cv::Rect2f box(290, 142, 60, 76);
  const Appearance appearance(Luma::of(frame_with(kFrame, {{320, 180}})), box);
  const auto seek = [&](cv::Point shift) {
    return appearance.seek(Luma::of(frame_with(kFrame, {cv::Point(320, 180) + shift})), box);
  };
  cv::RNG random(3);
  for (int i = 0; i < 30; ++i) {
    const cv::Point shift(random.uniform(-10, 11), random.uniform(-10, 11));
    const Appearance::Match match = seek(shift);
    EXPECT_LT(cv::norm(match.shift - cv::Point2f(shift)), 2) << shift;
    EXPECT_GT(match.similarity, 0.8) << shift;
  }
  EXPECT_LT(seek({70, 0}).similarity, 0.7);
}

TEST_F(Following, HoldsAHeadThatLeansFarOver) {
  const cv::Mat upright = frame_with(kFrame, {{320, 180}}, 1.5);
  for (int degrees = 0; degrees <= 75; degrees += 3) {
    cv::Mat frame;
    cv::warpAffine(upright, frame, cv::getRotationMatrix2D({320, 180}, degrees, 1), kFrame,
                   cv::INTER_LINEAR, cv::BORDER_REPLICATE);
    ASSERT_FALSE(next(frame).faces.empty()) << degrees;
    ASSERT_EQ(record_.faces[0].track, *ids_.begin()) << degrees;
    ASSERT_TRUE(record_.faces[0].box.contains({320, 180})) << degrees;
  }
}

TEST_F(Following, EndsATrackThatStaysHiddenAndNeverReusesItsId) {
  const cv::Mat frame = frame_with(kFrame, {{320, 180}});
  for (int i = 0; i < 3; ++i) next(frame);
  for (int i = 0; i < 10; ++i) next(frame_with(kFrame, {}), 0.2);
  EXPECT_EQ(record_.live.size(), 1);
  for (int i = 0; i < 5; ++i) next(frame_with(kFrame, {}), 0.2);
  EXPECT_TRUE(record_.live.empty());
  for (int i = 0; i < 3; ++i) next(frame, 0.2);
  EXPECT_EQ(ids_.size(), 2);
}

TEST_F(Following, SpreadsALargeSearchOverFramesAndMissesNothing) {
  settings_.min_size = 12;
  std::vector<cv::Point> centres;
  centres.reserve(12);
  for (int i = 0; i < 12; ++i) centres.emplace_back(200 + i % 4 * 500, 150 + i / 4 * 400);
  const cv::Mat frame = frame_with({1920, 1080}, centres, 0.6);
  next(frame);
  EXPECT_LT(follower_.counts().searched, 0.5);
  for (int i = 0; i < 7; ++i) next(frame);
  EXPECT_EQ(record_.faces.size(), centres.size());
}

TEST_F(Following, TakesFramesOfAnySize) {
  for (const cv::Size size :
       {cv::Size(1, 1), {2, 900}, {4000, 3}, {47, 45}, {129, 131}, {16, 16384}}) {
    for (int i = 0; i < 3; ++i) EXPECT_TRUE(next(frame_with(size, {}), 0.2).faces.empty());
    EXPECT_EQ(record_.width, size.width);
  }
}

TEST_F(Following, AdoptsForeignBoxesAsTheyAre) {
  for (int i = 0; i < 5; ++i) {
    const std::array boxes = {cv::Rect2f(280 + 3 * i, 140, 80, 80)};
    record_.clock += 0.04;
    follower_.adopt(Luma::of(frame_with(kFrame, {{320 + 3 * i, 180}})), boxes, record_);
    ASSERT_EQ(record_.faces.size(), 1);
    EXPECT_GT(overlap(record_.faces[0].box, boxes[0]), 0.999);
    EXPECT_TRUE(boxes[0].contains(record_.faces[0].landmarks[2]));
  }
  EXPECT_EQ(follower_.counts().tracks, 1);
}

TEST(Tracker, KeepsItsPromisesUnderRandomSightings) {
  cv::RNG random(7);
  cv::Mat texture(kFrame, CV_8U);
  random.fill(texture, cv::RNG::UNIFORM, 0, 256);
  const std::array looks = {Appearance(Luma::of(texture), {10, 10, 40, 40}),
                            Appearance(Luma::of(texture), {90, 10, 40, 40})};
  Tracker tracker;
  FrameRecord record{.source = "random", .width = kFrame.width, .height = kFrame.height};
  std::set<TrackId> ended;
  for (int i = 0; i < 3000; ++i) {
    std::vector<Sighting> sightings(random.uniform(0, 4));
    for (Sighting& sighting : sightings) {
      sighting = {
          {cv::Rect(random.uniform(-60, 660), random.uniform(-60, 380), 50, random.uniform(50, 70)),
           {},
           random.uniform(0.3F, 1.0F)},
          looks[random.uniform(0, 2)]};
    }
    record.clock += random.uniform(0, 4) * 0.05;
    std::set<TrackId> before(record.live.begin(), record.live.end());
    for (Track& track : tracker.tracks()) track.due = random.uniform(0, 3) > 0;
    tracker.update(sightings, 0.6F, false, record);
    const std::set<TrackId> live(record.live.begin(), record.live.end());
    ASSERT_EQ(live.size(), record.live.size());
    for (const TrackId id : live) ASSERT_FALSE(ended.contains(id));
    std::erase_if(before, [&](TrackId id) { return live.contains(id); });
    ended.merge(before);
    for (const Face& face : record.faces) {
      ASSERT_TRUE(live.contains(face.track));
      ASSERT_TRUE(!face.box.empty() && face.box.x >= 0 && face.box.y >= 0 &&
                  face.box.br().x < 640.01 && face.box.br().y < 360.01);
    }
  }
  EXPECT_GT(ended.size(), 100);
}

}  // namespace
}  // namespace agelens
