// The papers' detector and models in the elements.

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "support/support.hpp"

namespace agelens::testing {
namespace {

constexpr size_t kFrames = 40;

/// The faces of each of a clip's first frames.
std::vector<nlohmann::json> faces_through(const std::string& clip, const std::string& detector,
                                          const std::string& model) {
  const Scratch scratch;
  const Outcome played = run({"gst-launch-1.0",
                              "-q",
                              "filesrc",
                              "location=" + clip,
                              "!",
                              "decodebin",
                              "!",
                              "video/x-raw",
                              "!",
                              "identity",
                              "eos-after=" + std::to_string(kFrames + 1),
                              "!",
                              "agefacedetect",
                              "model=" + detector,
                              "min-size=60",
                              "!",
                              "agefocus",
                              "!",
                              "ageestimate",
                              "model=" + model,
                              "!",
                              "agepublish",
                              "frames-location=" + (scratch / "frames.jsonl").string(),
                              "!",
                              "fakesink"});
  EXPECT_EQ(played.status, 0) << played.err;
  std::vector<nlohmann::json> frames;
  std::istringstream lines(read_file(scratch / "frames.jsonl"));
  for (std::string line; std::getline(lines, line);) {
    frames.push_back(nlohmann::json::parse(line)["faces"]);
  }
  EXPECT_GE(frames.size(), kFrames);
  frames.resize(kFrames);
  return frames;
}

TEST(Video, EachPapersModelAgesTheMan) {
  std::set<std::string> answers;
  for (const char* model :
       {"mlbp-gabor-svr", "bsif-lbp", "ordinal-elm", "child-svm-tree", "eigenface-groups"}) {
    SCOPED_TRACE(model);
    const auto frames = faces_through(kHelloClip, "default", model);
    ASSERT_EQ(frames.back().size(), 1U);
    const nlohmann::json& age = frames.back()[0]["age"];
    ASSERT_TRUE(age.is_object());
    EXPECT_GT(age["samples"], 1);
    EXPECT_TRUE(age["low"] <= age["years"] && age["years"] <= age["high"]) << age;
    EXPECT_TRUE(age["years"] > 18 && age["years"] < 65) << age;
    answers.insert(age.dump());
  }
  EXPECT_EQ(answers.size(), 5U);
}

TEST(Video, HaarFollowsAMovingFaceAsOneTrack) {
  // The cascade needs a frontal face without glasses, so the camera pans over a portrait.
  const Scratch scratch;
  const std::string clip = scratch / "pan.y4m";
  ASSERT_EQ(run({"ffmpeg", "-v", "error", "-i", source_dir() / "docs/example.jpg", "-vf",
                 "loop=44:1,setpts=N/25/TB,crop=iw-48:ih-12:n:n/4", "-pix_fmt", "yuv420p", clip})
                .status,
            0);
  const auto ours = faces_through(clip, "default", "mlbp-gabor-svr");
  const auto haar = faces_through(clip, "haar", "mlbp-gabor-svr");
  for (size_t i = kFrames / 2; i < kFrames; ++i) {
    ASSERT_EQ(haar[i].size(), 1U) << i;
    const nlohmann::json& face = haar[i][0];
    EXPECT_EQ(face["track"], haar[kFrames / 2][0]["track"]);
    EXPECT_TRUE(face["age"].is_object());
    const nlohmann::json& theirs = ours[i].at(0);
    for (const int eye : {0, 1}) {
      for (const int axis : {0, 1}) {
        EXPECT_NEAR(face["landmarks"][eye][axis].get<double>(),
                    theirs["landmarks"][eye][axis].get<double>(),
                    0.15 * theirs["box"][2].get<double>());
      }
    }
  }
}

}  // namespace
}  // namespace agelens::testing
