#include "zones/zones.hpp"

#include <gtest/gtest.h>

#include <opencv2/core.hpp>

#include "support/expect.hpp"
#include "zones/zoner.hpp"

namespace agelens::testing {
namespace {

using Names = std::vector<std::string>;

TEST(Zones, ReadAlikeHoweverTheyAreSpaced) {
  const std::vector<Zone> expected{{"50% off", {{0, 0}, {0.5F, 0}, {0.5F, 1}}},
                                   {"", {{0, 0}, {1, 0}, {1, 0.25F}}, true}};
  EXPECT_EQ(parse_zones("50% off=0,0 0.5,0 0.5,1; !=0,0 1,0 1,0.25"), expected);
  EXPECT_EQ(parse_zones(" 50% off = (0, 0), (.5, 0), (.5, 1) ;\r\n! = 0,0,1,0,1,0.25;"), expected);
  EXPECT_TRUE(parse_zones(" ").empty());
}

TEST(Zones, NameTheZoneAndTheFault) {
  for (const auto& [text, message] :
       std::map<std::string, std::string>{{"till", "zone 'till': expected NAME="},
                                          {"till=0,0 1,1", "zone 'till': it needs from 3"},
                                          {"till=0,0 1,0 1", "an x but no y"},
                                          {"till=0,0 640,0 640,360", "640,0 is outside the frame"},
                                          {"till=0,0 nan,0 1,1", "outside the frame"},
                                          {"till=0,0 1,0 1,1x", "'1x' is not a number"},
                                          {"till=0,0 0.5,0.5 1,1", "no area"},
                                          {"=0,0 1,0 1,1", "needs a name"}}) {
    const std::string& input = text;
    EXPECT_TRUE(holds(error_of([&] { parse_zones(input); }), message));
  }
}

TEST(Zones, AreRefusedPastTheLimits) {
  Zone zone{"a", {{0, 0}, {1, 0}, {1, 1}}};
  EXPECT_EQ(parse_zones(zones_text(std::vector(kMaxZones, zone))).size(), kMaxZones);
  EXPECT_THROW(parse_zones(zones_text(std::vector(kMaxZones + 1, zone))), Error);
  zone.polygon.resize(kMaxZoneCorners + 50, {0, 1});
  EXPECT_TRUE(holds(error_of([&] { parse_zones(zones_text({zone})); }), "1024 corners"));
}

TEST(Zones, KeepAnyNameThroughTheirText) {
  cv::RNG random(1);
  const std::string_view awkward = " ;=!%3B\"'\\,#\n\xE9";
  for (int i = 0; i < 500; ++i) {
    Zone zone{"", {{0, 0}, {1, random.uniform(0.F, 0.5F)}, {1, 1}}, random(2) == 0};
    for (unsigned n = 1 + random(6); n > 0; --n) zone.name += awkward[random(awkward.size())];
    ASSERT_EQ(parse_zones(zones_text({zone, zone})), std::vector(2, zone)) << zones_text({zone});
  }
}

FrameRecord placed(Zoner& zoner, const char* zones, float x) {
  FrameRecord record{.width = 1000, .height = 500, .live = {1}};
  record.faces.push_back({{box_around({x, 250}, {80, 100})}, 1});
  zoner.place(parse_zones(zones), record);
  return record;
}

TEST(Zoner, DoesNotFlickerOnAnEdge) {
  Zoner zoner;
  const char* zones = "right=0.5,0 1,0 1,1 0.5,1";
  EXPECT_EQ(placed(zoner, zones, 498).faces.at(0).zones, Names{});
  EXPECT_EQ(placed(zoner, zones, 502).faces.at(0).zones, Names{"right"});
  EXPECT_EQ(placed(zoner, zones, 498).faces.at(0).zones, Names{"right"});
  EXPECT_EQ(placed(zoner, zones, 480).faces.at(0).zones, Names{});
}

TEST(Zoner, HidesAnExcludedFaceFromReportsButNotFromMasks) {
  Zoner zoner;
  const FrameRecord record = placed(zoner, "all=0,0 1,0 1,1 0,1; !=0,0 0.5,0 0.5,1 0,1", 100);
  EXPECT_TRUE(record.faces.empty());
  EXPECT_EQ(record.doubtful.size(), 1U);
}

}  // namespace
}  // namespace agelens::testing
