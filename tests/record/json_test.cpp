#include "record/json.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <opencv2/core.hpp>

#include "record/line_file.hpp"
#include "record/names.hpp"
#include "support/expect.hpp"
#include "support/support.hpp"

namespace agelens::testing {
namespace {

constexpr std::string_view kFrameLine =
    R"({"source":"door","frame":50,"pts":2.0,"utc":"2027-01-01T10:00:02.000Z","width":1920,)"
    R"("height":1080,"faces":[{"track":7,"box":[812,240,96,124],"confidence":0.93,)"
    R"("zones":["till"],"landmarks":[[838.0,290.0],[882.0,289.5],[861.0,312.0],[843.0,335.0],)"
    R"([879.0,334.0]],"focus":{"score":71.2,"group":"focused"},"quality":0.8,"age":{"years":34.2,)"
    R"("low":27,"high":43,"instant":35.1,"samples":12,"p_under":0.031,"verdict":"over"}}]})";

constexpr std::string_view kEventLine =
    R"({"type":"end","source":"door","track":7,"start":1.2,"end":6.4,"reason":"left","pts":6.4,)"
    R"("utc":"2027-01-01T10:00:06.400Z","duration":5.2,"zones":["till"],"entered":["door","till"],)"
    R"("age":{"years":34.0,"low":28,"high":42,"samples":19}})";

TEST(Json, ReadsAndWritesTheDocumentedLines) {
  const FrameRecord record = frame_from_json(kFrameLine);
  EXPECT_EQ(record.utc, 1'798'797'602.0);
  EXPECT_EQ(record.faces.at(0).box, cv::Rect2f(812, 240, 96, 124));
  EXPECT_EQ(to_json(record), kFrameLine);
  EXPECT_EQ(to_json(event_from_json(kEventLine)), kEventLine);
}

TEST(Json, LeavesOutUnknownTimesAndWritesAnUnknownAgeAsNull) {
  EXPECT_EQ(to_json(FrameRecord{.width = 4, .height = 3}),
            R"({"source":"","frame":0,"width":4,"height":3,"faces":[]})");
  EXPECT_EQ(to_json(Event{.source = "a", .track = 1}),
            R"({"type":"new","source":"a","track":1,"duration":0.0,"zones":[],"entered":[],)"
            R"("age":null})");
}

TEST(Json, KeepsTextAsText) {
  const std::string name = "a\"b\\c\n\t\x01</script>é=#+/!";
  const std::string line = to_json(Event{.source = name, .zones = {name}});
  EXPECT_EQ(line.find('\n'), std::string::npos);
  EXPECT_EQ(event_from_json(line).source, name);
  EXPECT_EQ(event_from_json(line).zones.at(0), name);
  EXPECT_EQ(event_from_json(to_json(Event{.source = "caf\xE9.mp4"})).source, "caf\uFFFD.mp4");
}

TEST(Json, IsValidWithBoxesInsideTheFrameWhateverTheNumbers) {
  cv::RNG random(1);
  const auto wild = [&] {
    const std::array<float, 6> odd{NAN, INFINITY, -INFINITY, 1e38F, -1e-38F, 0};
    return random(3) == 0 ? odd.at(random(odd.size())) : random.uniform(-50.0F, 400.0F);
  };
  for (int i = 0; i < 500; ++i) {
    FrameRecord record{
        .pts = wild(), .utc = wild(), .width = random.uniform(1, 300), .height = 200};
    for (unsigned n = random(12); n > 0; --n) record.source += static_cast<char>(random(256));
    Face& face = record.faces.emplace_back();
    face.box = {wild(), wild(), wild(), wild()};
    face.landmarks[2] = {wild(), wild()};
    face.quality = wild();
    face.age = Age{.years = wild(), .instant = wild(), .limit = LimitCheck{wild()}};
    const cv::Rect2f box = frame_from_json(to_json(record)).faces.at(0).box;
    ASSERT_FALSE(box.empty());
    ASSERT_EQ(box & cv::Rect2f(0, 0, record.width, 200), box);
  }
}

TEST(Json, SaysWhatIsWrongWithALine) {
  EXPECT_TRUE(holds(error_of([] { frame_from_json(kFrameLine.substr(0, 90)); }), "not a frame"));
  EXPECT_TRUE(holds(error_of([] { frame_from_json(kEventLine); }), "'frame'"));
  EXPECT_TRUE(holds(error_of([] { event_from_json(R"({"type":"old"})"); }), "new, update, end"));
  EXPECT_THROW(event_from_json(std::string(100'000, '[')), Error);
}

TEST(UtcText, RoundsToMillisecondsAcrossASecond) {
  EXPECT_EQ(utc_text(59.9996), "1970-01-01T00:01:00.000Z");
  EXPECT_EQ(utc_text(-0.25), "1969-12-31T23:59:59.750Z");
  EXPECT_EQ(utc_from_text("1970-01-01T00:01:00Z"), 60);
  EXPECT_THROW(utc_from_text("1970-01-01T00:01:00+01:00"), Error);
}

TEST(LineFile, ReplacesOrAppendsButSparesAVideo) {
  const Scratch scratch;
  LineFile(scratch / "a", false).write("1");
  LineFile(scratch / "a", false).write("2");
  LineFile(scratch / "a", true).write("3");
  EXPECT_EQ(read_file(scratch / "a"), "2\n3\n");

  const std::string video = read_file(kHelloClip).substr(0, 10'000);
  write_file(scratch / "b", video);
  EXPECT_TRUE(holds(error_of([&] { LineFile(scratch / "b", false); }), "will not write over"));
  EXPECT_EQ(read_file(scratch / "b"), video);
}

TEST(LineFile, LeavesOnlyWholeLinesWhenSpaceRunsOut) {
  const Scratch scratch;
  LineFile file(scratch / "a", false);
  file.write("first");
  const std::string error = error_of([&] {
    const FileLimit full(10);
    file.write("the second line");
  });
  EXPECT_TRUE(holds(error, "File too large"));
  EXPECT_EQ(read_file(scratch / "a"), "first\n");
}

TEST(LineFile, OutlivesTheReaderOfAPipe) {
  const Scratch scratch;
  ASSERT_EQ(mkfifo((scratch / "pipe").c_str(), 0600), 0);
  const int reader = open((scratch / "pipe").c_str(), O_RDONLY | O_NONBLOCK);
  LineFile file(scratch / "pipe", false);
  close(reader);
  EXPECT_TRUE(holds(error_of([&] { file.write("a"); }), "Broken pipe"));
}

}  // namespace
}  // namespace agelens::testing
