#include <fmt/core.h>

#include <chrono>
#include <map>
#include <random>

#include "archive/files/journal.hpp"
#include "archive/media.hpp"

namespace agelens::testing {
namespace {

namespace fs = std::filesystem;
using Resume = InFolder;

TEST_F(Resume, SkipsWhatWasFinishedBeforeAKill) {
  const std::string command =
      "agelens annotate a.mp4 b.mp4 c.mp4 -o out --frames f --events e --report r";
  // The run waits at the pipe, so the kill comes when the other two are done.
  must("cp a.mp4 c.mp4; mkfifo b.mp4; " + command +
       " -j 2 & until [ $(ls r/resume/*.result | wc -l) = 2 ]; do sleep 0.1; done; kill -9 $!; "
       "wait");
  EXPECT_EQ(names_in("."),
            (Names{"a.mp4", "b.mp4", "c.mp4", "e.partial", "f.partial", "out", "r"}));
  const auto copied_at = fs::last_write_time("out/a.mp4");

  const std::string all = " && cat f e r/tracks.csv r/results.json";
  const std::string resumed = must("rm b.mp4; cp a.mp4 b.mp4; " + command + " --resume" + all);
  EXPECT_EQ(fs::last_write_time("out/a.mp4"), copied_at);
  EXPECT_EQ(names_in("out"), (Names{"a.mp4", "b.mp4", "c.mp4"}));
  EXPECT_EQ(must(command + " -j 1" + all), resumed);
  EXPECT_EQ(names_in("r"), (Names{"index.html", "results.json", "tracks.csv"}));
}

TEST_F(Resume, RedoesWhatHasChanged) {
  const std::string command = "agelens annotate a.mp4 -o c.mp4 --resume ";
  const auto is_redone = [&](const std::string& script) {
    const auto before = fs::last_write_time("c.mp4");
    must(script);
    return fs::last_write_time("c.mp4") != before;
  };
  must(command);
  EXPECT_FALSE(is_redone(command));
  EXPECT_TRUE(is_redone("touch a.mp4; " + command));
  EXPECT_TRUE(is_redone(command + "--mask all"));
  must("cp a.mp4 c.mp4");
  EXPECT_TRUE(is_redone(command + "--mask all"));
}

/// The files under `work` that look finished, less the dates of making that a copy's headers hold.
std::map<std::string, std::string> finished_files() {
  std::map<std::string, std::string> files;
  for (const fs::path& path : fs::recursive_directory_iterator("work")) {
    if (fs::is_directory(path) || path.extension() == ".partial" ||
        path.parent_path().filename() == "resume") {
      continue;
    }
    std::string& bytes = files[path] = read_file(path);
    if (path.extension() != ".mp4") continue;
    for (const char* header : {"mvhd", "tkhd", "mdhd"}) {
      for (size_t at = bytes.rfind("moov"); (at = bytes.find(header, at + 1)) < bytes.size();) {
        bytes.replace(at + 8, 8, 8, 0);
      }
    }
  }
  return files;
}

TEST_F(Resume, KillsAtAnyMomentLeaveWholeFilesAndChangeNoResult) {
  must("mkdir -p in/sub work && cp a.mp4 in/a.mp4 && cp a.mp4 in/b.mp4 && cp a.mp4 in/sub/c.mp4");
  const std::string command =
      "agelens annotate in -j 2 --mask all -o work/out --frames work/f --events work/e "
      "--report work/r --resume";
  const auto began = std::chrono::steady_clock::now();
  const std::string table = must(command);
  const std::chrono::duration<double> length = std::chrono::steady_clock::now() - began;
  const auto unbroken = finished_files();
  ASSERT_EQ(unbroken.size(), 8);

  std::mt19937 random(1);
  for (int round = 0; round < 3; ++round) {
    must("rm -r work && mkdir work");
    for (int kill = 0; kill < 3; ++kill) {
      const double seconds = std::uniform_real_distribution(0.2, 0.9)(random) * length.count();
      shell(fmt::format("timeout -s KILL {:.3f} {}", seconds, command));
      for (const auto& [name, bytes] : finished_files()) {
        EXPECT_TRUE(unbroken.contains(name) && bytes == unbroken.at(name)) << name;
      }
    }
    EXPECT_EQ(must(command), table);
    EXPECT_TRUE(finished_files() == unbroken);
    EXPECT_EQ(must("find work -name '*.partial'"), "");
  }
}

TEST_F(Resume, ASecondRunLeavesTheOutputsOfALivingOneAlone) {
  ffmpeg("-i a.mp4 -c copy a.mkv");
  const Outcome outcome = shell(
      "mkfifo slow; agelens annotate slow --frames f & "
      "until grep -qs \"FLOCK.* $! \" /proc/locks; do sleep 0.1; done; "
      "agelens annotate a.mp4 --frames f; cat a.mkv >slow; wait $!");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("f: cannot be written: another run is writing it"));
  const std::vector<FrameRecord> frames = frames_in(read_file("f"));
  ASSERT_EQ(frames.size(), kClipFrames);
  EXPECT_EQ(frames[0].source, "slow");
}

TEST_F(Resume, ANoteOfVersion1StillOpens) {
  must("truncate -s 504961 door.mp4 && touch -d @1798797600 door.mp4");
  const Journal::Entry entry{.result = source_dir() / "tests/archive/resume-1.result"};
  const Result result = Journal::recall(entry, Recording::from("door.mp4")).value_or(Result());
  ASSERT_EQ(result.tracks.size(), 1);
  EXPECT_EQ(result.tracks[0].end.track, 7);
}

}  // namespace
}  // namespace agelens::testing
