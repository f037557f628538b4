#include <gtest/gtest.h>

#include "focus/assessor.hpp"
#include "learn/calibrate.hpp"
#include "learn/degrade.hpp"
#include "smooth/ager.hpp"
#include "support/footage.hpp"
#include "track/follower.hpp"

namespace agelens {
namespace {

/// An even belief over `years` ± `reach`.
AgeReading around(float years, float reach) {
  AgeReading reading;
  for (int i = 0; i < AgeReading::kQuantiles; ++i) {
    reading.quantiles[i] = std::max(0.0F, years + reach * (2 * AgeReading::level(i) - 1));
  }
  return reading;
}

TEST(AgeReading, TakesQuantilesFromADistribution) {
  std::array<float, 91> probabilities{};
  std::fill_n(probabilities.begin() + 20, 20, 0.05F);
  const AgeReading reading = AgeReading::of_distribution(probabilities);
  EXPECT_NEAR(reading.years(), 29.5, 0.01);
  EXPECT_NEAR(reading.low(), 20.5, 0.01);
  EXPECT_NEAR(reading.probability_under(25), 0.25, 0.01);
  EXPECT_LT(reading.probability_under(13), 0.005);
}

TEST(Calibration, WidensThePublishedIntervalToNineInTen) {
  cv::RNG random(1);
  std::vector<AgeReading> readings;
  std::vector<float> ages;
  for (int i = 0; i < 4000; ++i) {
    readings.push_back(around(random.uniform(10.0F, 20.0F), 2));
    ages.push_back(std::round(readings.back().years() + random.uniform(-4.0F, 4.0F)));
  }
  const auto [below, above] = fit_widening(readings, ages);
  int covered = 0;
  for (size_t i = 0; i < ages.size(); ++i) {
    const Age age = published(readings[i].widened(below, above), 0, 1, 0);
    covered += age.low <= cvRound(ages[i]) && cvRound(ages[i]) <= age.high ? 1 : 0;
  }
  EXPECT_NEAR(covered, 3600, 20);
}

TEST(Smoother, SettlesAtAFloorAndResistsOutliers) {
  cv::RNG random(2);
  Smoother smoother;
  for (int i = 0; i < 500; ++i)
    smoother.add(i % 10 == 0 ? around(70, 15) : around(random.uniform(27.0F, 33.0F), 10), 0.8F, 0);
  EXPECT_NEAR(smoother.years(), 30, 1.5);
  EXPECT_NEAR(smoother.belief().high() - smoother.belief().low(), 18, 0.5);
}

TEST(Smoother, TrustsGoodFramesMore) {
  Smoother smoother;
  for (int i = 0; i < 10; ++i) smoother.add(around(40, 8), 0.1F, 0);
  for (int i = 0; i < 3; ++i) smoother.add(around(30, 8), 0.9F, 0);
  EXPECT_NEAR(smoother.years(), 30, 1);
}

TEST(Smoother, TrustsNarrowReadingsMore) {
  Smoother smoother;
  for (int i = 0; i < 10; ++i) smoother.add(around(38, 25), 0.5F, 0);
  for (int i = 0; i < 3; ++i) smoother.add(around(30, 8), 0.5F, 0);
  EXPECT_NEAR(smoother.years(), 30, 1);
}

Smoother settled_at(const AgeReading& reading) {
  Smoother smoother;
  for (int i = 0; i < 10; ++i) smoother.add(reading, 0.5F, 0);
  return smoother;
}

TEST(Smoother, ASettledAgeCreepsAndInTheEndArrives) {
  Smoother smoother = settled_at(around(30, 20));
  for (int i = 0; i < 2; ++i) smoother.add(around(36, 10), 1, 5);
  EXPECT_GT(smoother.belief().years(), 33);
  EXPECT_NEAR(smoother.years(), 31, 0.3);
  for (int i = 0; i < 8; ++i) smoother.add(around(36, 10), 1, 9);
  EXPECT_NEAR(smoother.years(), smoother.belief().years(), 0.76);
}

TEST(Smoother, ASettledAgeYieldsToAClearChange) {
  Smoother smoother = settled_at(around(30, 12));
  for (int i = 0; i < 3; ++i) smoother.add(around(55, 15), 1, 5);
  EXPECT_GT(smoother.years(), 35);
}

TEST(Smoother, PublishesOrderedAgesWhateverItIsFed) {
  cv::RNG random(3);
  Smoother smoother;
  for (int i = 0; i < 3000; ++i) {
    if (i % 50 == 0) smoother = {};
    smoother.add(around(random.uniform(0.0F, 80.0F), random.uniform(0, 3) * 9.0F),
                 random.uniform(0, 3) * 0.5F, random.uniform(0.0F, 5.0F));
    const Age age = published(smoother.belief(), 0, 1, 18);
    ASSERT_TRUE(age.low >= 0 && age.low <= age.years && age.years <= age.high);
    ASSERT_TRUE(age.limit->p_under >= 0 && age.limit->p_under <= 1);
    ASSERT_EQ(age.limit->verdict == Verdict::kOver, age.low >= 18 && age.limit->p_under <= 0.03F);
  }
}

/// Reads the age that the test sets, and judges it as the network would.
struct Told : AgeEstimator {
  explicit Told(const AgeReading* reading) : reading(reading) {}
  AgeReading read(const Luma& /*frame*/, const Detection& /*face*/, Effort /*effort*/) override {
    return *reading;
  }
  [[nodiscard]] bool sees_no_face(const AgeReading& told, const Detection& face) const override {
    return network->sees_no_face(told, face);
  }
  const AgeReading* reading;
  std::unique_ptr<AgeEstimator> network = AgeModel::load()->estimator();
};

TEST(Ager, AChildWhoTakesOverATrackInheritsNothing) {
  AgeReading reading = around(45, 12);
  Ager ager(std::make_unique<Told>(&reading));
  FrameRecord record{.live = {1}};
  const auto next = [&](bool visible) {
    record.clock += 0.04;
    record.faces.assign(visible ? 1 : 0, {.track = 1, .quality = 0.8F});
    ager.age({}, {.limit = 18}, record);
  };
  for (int i = 0; i < 200; ++i) next(true);
  EXPECT_EQ(record.faces[0].age->limit->verdict, Verdict::kOver);
  for (int i = 0; i < 10; ++i) next(false);
  reading = around(8, 3);
  next(true);
  EXPECT_EQ(record.faces[0].age->limit->verdict, Verdict::kUnder);
  EXPECT_NEAR(record.faces[0].age->years, 8, 0.1);
}

TEST(Ager, ReadsEveryoneInACrowdTwiceAndThenKeepsToItsBudget) {
  const AgeReading reading = around(45, 12);
  Ager ager(std::make_unique<Told>(&reading));
  FrameRecord record;
  for (TrackId track = 1; track <= 40; ++track) {
    record.live.push_back(track);
    record.faces.push_back({.track = track, .quality = 0.8F});
  }
  for (int frame = 0; frame < 12; ++frame, record.clock += 0.04) ager.age({}, {}, record);
  for (const Face& face : record.faces) EXPECT_EQ(face.age.value().samples, 2);
  for (int frame = 0; frame < 25; ++frame, record.clock += 0.04) ager.age({}, {}, record);
  EXPECT_GT(ager.readings(), 80);
  EXPECT_LT(ager.readings(), 80 + 25);
}

TEST(Ager, GivesNoAgeWhenDetectorAndEstimatorAreBothUnsure) {
  AgeReading reading;
  Ager ager(std::make_unique<Told>(&reading));
  FrameRecord record{.faces = {{.track = 1, .quality = 0.3F}, {.track = 2, .quality = 0.3F}},
                     .live = {1, 2}};
  record.faces[0].confidence = 0.85F;
  record.faces[1].confidence = 0.99F;
  const auto read = [&](const AgeReading& told, int times) {
    reading = told;
    for (int i = 0; i < times; ++i) {
      record.clock += 0.3;
      ager.age({}, {}, record);
    }
  };
  read(around(20, 20), 4);
  EXPECT_TRUE(record.faces[1].age);
  read(around(20, 8), 1);
  EXPECT_FALSE(record.faces[0].age);
  read(around(20, 8), 7);
  EXPECT_TRUE(record.faces[0].age);
}

TEST(Ager, HoldsAJitteringFaceSteadyWithFewReadings) {
  Follower follower;
  Assessor assessor;
  Ager ager;
  FrameRecord record;
  cv::RNG random(4);
  std::vector<float> years;
  for (int i = 0; i < 100; ++i) {
    cv::Mat frame = testing::frame_with(
        {640, 360}, {{random.uniform(318, 323), random.uniform(178, 183)}}, 1.5);
    add_noise(frame, 3, random);
    record.clock = i * 0.04;
    follower.follow(Luma::of(frame), {}, record);
    assessor.assess(Luma::of(frame), record);
    ager.age(Luma::of(frame), {}, record);
    if (i >= 25) years.push_back(record.faces.at(0).age.value().years);
  }
  EXPECT_EQ(follower.counts().tracks, 1);
  EXPECT_LE(std::ranges::max(years) - std::ranges::min(years), 1);
  EXPECT_LT(ager.readings(), 30);
}

}  // namespace
}  // namespace agelens
