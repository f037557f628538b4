#include "record/events.hpp"

#include <gtest/gtest.h>

#include <opencv2/core.hpp>
#include <set>

namespace agelens::testing {
namespace {

FrameRecord seen(double time, std::optional<Age> age = {}, std::vector<std::string> zones = {}) {
  FrameRecord record{.source = "door", .pts = time, .clock = time, .live = {7}};
  record.faces.push_back({.track = 7, .zones = std::move(zones), .age = age});
  return record;
}

TEST(Events, UpdateOnAYearSinceTheLastAnnouncementOrAVerdictOrAZone) {
  EventDeriver deriver;
  const auto count = [&](const FrameRecord& record) { return deriver.observe(record).size(); };
  EXPECT_EQ(deriver.observe(seen(0)).at(0).type, EventType::kNew);
  EXPECT_EQ(count(seen(1)), 0U);
  EXPECT_EQ(deriver.observe(seen(2, Age{30})).at(0).type, EventType::kUpdate);
  EXPECT_EQ(count(seen(3, Age{30.6F})), 0U);
  EXPECT_EQ(count(seen(4, Age{31.1F})), 1U);
  EXPECT_EQ(count(seen(5, Age{30.6F})), 0U);
  const Age over{.years = 31, .limit = LimitCheck{0, Verdict::kOver}};
  EXPECT_EQ(count(seen(6, over)), 1U);
  EXPECT_EQ(count(seen(7, over, {"till"})), 1U);
  EXPECT_EQ(count(seen(8, over, {"till"})), 0U);
}

TEST(Events, EndATrackWhereItWasLastSeenOnceItIsNoLongerLive) {
  EventDeriver deriver;
  std::ignore = deriver.observe(seen(1, Age{30}, {"door"}));
  std::ignore = deriver.observe(seen(3, Age{30.5F}, {"till"}));
  EXPECT_TRUE(deriver.observe({.source = "door", .pts = 4, .clock = 4, .live = {7}}).empty());
  const Event end = deriver.observe({.source = "door", .pts = 6, .clock = 6}).at(0);
  EXPECT_EQ(end.reason, EndReason::kLeft);
  EXPECT_EQ(end.start, 1);
  EXPECT_EQ(end.end, 3);
  EXPECT_EQ(end.duration, 2);
  EXPECT_EQ(end.zones, std::vector<std::string>{"till"});
  EXPECT_EQ(end.entered, (std::vector<std::string>{"door", "till"}));
  EXPECT_EQ(end.age.value_or(Age{}).years, 30.5F);
  EXPECT_TRUE(deriver.close(EndReason::kEos).empty());
}

/// Fails on any event that is out of order for its track.
class Ledger {
 public:
  void add(const std::vector<Event>& events) {
    for (const Event& event : events) {
      const std::pair key(event.source, event.track);
      EXPECT_EQ(open.contains(key), event.type != EventType::kNew);
      EXPECT_EQ(event.reason.has_value(), event.type == EventType::kEnd);
      EXPECT_GE(event.duration, 0);
      EXPECT_LE(event.start.value_or(0), event.end.value_or(INFINITY));
      if (event.type == EventType::kEnd) open.erase(key);
      if (event.type != EventType::kNew) continue;
      EXPECT_TRUE(ever.insert(key).second) << "announced twice";
      open.insert(key);
    }
  }

  std::set<std::pair<std::string, TrackId>> open;
  std::set<std::pair<std::string, TrackId>> ever;
};

TEST(Events, PairUpUnderRandomSourcesLossesAndClocks) {
  for (int seed = 1; seed <= 30; ++seed) {
    SCOPED_TRACE(seed);
    cv::RNG random(seed);
    EventDeriver deriver;
    Ledger ledger;
    std::map<std::string, std::vector<TrackId>> live;
    std::map<std::string, TrackId> issued;
    for (int frame = 0; frame < 300; ++frame) {
      FrameRecord record{.source = random(2) == 0 ? "a" : "b", .clock = random.uniform(0.0, 9.0)};
      if (random(5) > 0) record.pts = random.uniform(0.0, 100.0);
      std::vector<TrackId>& tracks = live[record.source];
      std::erase_if(tracks, [&](TrackId) { return random(15) == 0; });
      if (random(4) == 0) tracks.push_back(++issued[record.source]);
      record.live = tracks;
      for (const TrackId track : tracks) {
        if (random(3) > 0)
          record.faces.push_back({.track = track, .age = Age{random.uniform(20.F, 23.F)}});
      }
      if (random(3) == 0) continue;  // A leaky queue.
      ledger.add(deriver.observe(record));
      for (const Face& face : record.faces)
        ASSERT_TRUE(ledger.open.contains({record.source, face.track}));
      if (random(60) > 0) continue;
      ledger.add(deriver.close(EndReason::kFlush));
      live.clear();
    }
    ledger.add(deriver.close(EndReason::kStop));
    EXPECT_TRUE(ledger.open.empty());
    EXPECT_GT(ledger.ever.size(), 20U);
  }
}

}  // namespace
}  // namespace agelens::testing
