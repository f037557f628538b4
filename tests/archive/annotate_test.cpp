// The command itself: its outputs, its arguments and its messages.

#include <fmt/core.h>

#include "archive/media.hpp"

namespace agelens::testing {
namespace {

namespace fs = std::filesystem;
using Annotate = InFolder;

TEST_F(Annotate, GivesFramesEventsAndATable) {
  const Outcome outcome =
      shell("agelens annotate a.mp4 --frames - --events e.jsonl --age-limit 25");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("90% interval  verdict\na.mp4"));
  const std::vector<FrameRecord> frames = frames_in(outcome.out);
  ASSERT_EQ(frames.size(), kClipFrames);
  EXPECT_EQ(frames.back().frame, kClipFrames - 1);
  EXPECT_TRUE(best_face(frames.back()).age);
  std::map<EventType, std::multiset<TrackId>> tracks;
  for (const Event& event : events_in(read_file("e.jsonl"))) tracks[event.type].insert(event.track);
  EXPECT_EQ(tracks[EventType::kEnd].count(best_face(frames.back()).track), 1);
  EXPECT_EQ(tracks[EventType::kNew], tracks[EventType::kEnd]);
  EXPECT_EQ(names_in("."), (Names{"a.mp4", "e.jsonl"}));
}

TEST_F(Annotate, AReplacedFileKeepsItsPermissions) {
  EXPECT_EQ(must("install -m 600 /dev/null e && install -m 666 /dev/null c.mp4 && "
                 "agelens annotate a.mp4 --events e -o c.mp4 >&2 && stat -c %a e c.mp4"),
            "600\n666\n");
}

TEST_F(Annotate, ACopyDoesNotChangeTheAnalysis) {
  ffmpeg("-i a.mp4 -an -vf scale=321:241,setsar=1 -pix_fmt yuv444p odd.mp4");
  EXPECT_EQ(must("agelens annotate odd.mp4 --frames - -o copy.mp4"),
            must("agelens annotate odd.mp4 --frames -"));
}

TEST_F(Annotate, TheLocaleChangesNothing) {
  if (shell("localedef -i de_DE -f ISO-8859-1 ./comma").status != 0) {
    GTEST_SKIP() << "the package locales is not installed";
  }
  const std::string command =
      "agelens annotate a.mp4 --threshold 0.75 --age-limit 17.5 --frames - --report r 2>&1 && cat "
      "r/*";
  ASSERT_EQ(must("LOCPATH=$PWD LC_ALL=comma locale decimal_point"), ",\n");
  EXPECT_EQ(must("LOCPATH=$PWD LC_ALL=comma " + command), must("LC_ALL=C " + command));
}

TEST_F(Annotate, EachBadInputGetsOneMessageAndNothingIsLeft) {
  ffmpeg("-i a.mp4 -vn -c copy sound.mp4 -c copy unindexed.mp4 -map 0:v -map 0:v -c copy two.mkv");
  fs::resize_file("unindexed.mp4", 5000);
  write_file("empty.mp4", "");
  write_file("text.mp4", "Dear all, this is no video at all, only a letter.\n");
  write_file("nvr.dav", "DHAV" + read_file("a.mp4"));
  fs::create_directory("bare");
  const Names before = names_in(".");
  for (const auto& [input, cause] : {std::pair{"absent.mp4", "No such file"},
                                     {"empty.mp4", "is empty"},
                                     {"text.mp4", "is not a video"},
                                     {"sound.mp4", "is not a video"},
                                     {"unindexed.mp4", "is truncated"},
                                     {"nvr.dav", "ffmpeg -i 'nvr.dav'"}}) {
    const Outcome outcome =
        shell(fmt::format("agelens annotate {} -o o.mp4 --frames f --events e", input));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(lines_of(outcome.err),
                ElementsAre(::testing::AllOf(HasSubstr(input), HasSubstr(cause))));
    EXPECT_EQ(names_in("."), before);
  }
  EXPECT_THAT(shell("agelens annotate two.mkv").err, HasSubstr("two.mkv: holds several videos"));
  EXPECT_THAT(shell("agelens annotate bare").err, HasSubstr("bare: holds no video"));
}

TEST_F(Annotate, AMissingDecoderAndABadModelAreNamed) {
  write_file("bad.agm", read_file(source_dir() / "models/default.agm").substr(0, 999));
  const Outcome model = shell("cp a.mp4 b.mp4; agelens annotate a.mp4 b.mp4 --model bad.agm");
  EXPECT_EQ(model.status, 1);
  EXPECT_THAT(lines_of(model.err), ElementsAre(HasSubstr("bad.agm")));

  ffmpeg("-i a.mp4 -frames 2 -c:v mpeg4 old.mp4");
  const Outcome decoder = shell("GST_PLUGIN_FEATURE_RANK=avdec_mpeg4:0 agelens annotate old.mp4");
  EXPECT_EQ(decoder.status, 1);
  EXPECT_THAT(decoder.err, ::testing::ContainsRegex("old.mp4: needs a GStreamer plugin.*MPEG-4"));
}

TEST_F(Annotate, WrongUsageTouchesNothing) {
  must(
      "mkdir in && cp a.mp4 in && ln a.mp4 hard.mp4 && ln -s a.mp4 soft.mp4 && cp a.mp4 x.partial");
  const Names before = names_in(".");
  for (const std::string arguments : {"a.mp4 -o ./a.mp4",
                                      "a.mp4 -o hard.mp4",
                                      "a.mp4 --frames soft.mp4",
                                      "file://$PWD/a.mp4 --events a.mp4",
                                      "a.mp4 -o .",
                                      "in -o in",
                                      "in -o in/copies",
                                      "in --frames in/a.mp4",
                                      "x.partial --frames x",
                                      "a.mp4 in/a.mp4 -o out",
                                      "a.mp4 --frames f --events ./f",
                                      "a.mp4 -o copy.txt",
                                      "in -o copy.mp4",
                                      "a.mp4 --mask under-limit",
                                      "a.mp4 --mask some",
                                      "a.mp4 --threshold nan",
                                      "a.mp4 --resume",
                                      "a.mp4 --thumbnails",
                                      "a.mp4 -o - --frames -",
                                      ""}) {
    EXPECT_EQ(shell("agelens annotate " + arguments).status, 2) << arguments;
  }
  EXPECT_EQ(names_in("."), before);
  EXPECT_EQ(read_file("a.mp4"), read_file(clip()));
}

TEST_F(Annotate, AFullDiskLeavesNoFinishedFileAndKeepsTheOldOne) {
  write_file("f.jsonl", "old");
  for (const std::string outputs :
       {"-o c.mp4", "--mask all -o c.mp4", "--frames f.jsonl", "--report ."}) {
    // Given a folder for it, ThreadSanitizer would crash on a temporary file of its own.
    const Outcome outcome = shell("ulimit -f 2; TMPDIR=absent agelens annotate a.mp4 " + outputs);
    EXPECT_EQ(outcome.status, 1) << outputs;
    EXPECT_THAT(outcome.err, HasSubstr("cannot be written"));
    EXPECT_EQ(names_in("."), (Names{"a.mp4", "f.jsonl"}));
  }
  EXPECT_EQ(read_file("f.jsonl"), "old");
}

TEST_F(Annotate, OddNamesAreOnlyNames) {
  fs::create_directory("in");
  const Names names = {"a ! fakesink \"b\" #1 100%20.MP4", "new\nline\\.mp4", "\"q\" 東京.mp4",
                       "\xe9t\xe9.mp4", std::string(251, 'x') + ".mp4"};
  for (const std::string& name : names) fs::copy_file("a.mp4", "in/" + name);
  const auto sources = by_source(must("LC_ALL=C agelens annotate in -o 'o ! t' --frames -"));
  EXPECT_EQ(names_in("o ! t"), names);
  EXPECT_TRUE(sources.contains("in/" + *names.begin()));
  EXPECT_TRUE(sources.contains("in/\uFFFDt\uFFFD.mp4"));
}

}  // namespace
}  // namespace agelens::testing
