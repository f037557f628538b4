// The papers' detector and models in the elements.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <set>

#include "support/records.hpp"
#include "support/support.hpp"

namespace agelens::testing {
namespace {

constexpr size_t kFrames = 40;

/// The records of a clip's first frames.
std::vector<FrameRecord> frames_through(const std::string& clip, const std::string& detector,
                                        const std::string& model) {
  const std::string launch = fmt::format(
      "gst-launch-1.0 -q filesrc location=\"$0\" ! decodebin ! video/x-raw ! identity eos-after={} "
      "! "
      "agefacedetect model={} min-size=60 ! agefocus ! ageestimate model={} ! "
      "agepublish frames-location=- ! fakesink",
      kFrames + 1, detector, model);
  const Outcome played = run({"sh", "-c", launch, clip});
  EXPECT_EQ(played.status, 0) << played.err;
  std::vector<FrameRecord> frames = frames_in(played.out);
  EXPECT_GE(frames.size(), kFrames);
  frames.resize(kFrames);
  return frames;
}

TEST(Video, EachPapersModelAgesTheMan) {
  std::set<std::tuple<float, int, int>> answers;
  for (const char* model :
       {"mlbp-gabor-svr", "bsif-lbp", "ordinal-elm", "child-svm-tree", "eigenface-groups"}) {
    SCOPED_TRACE(model);
    const auto frames = frames_through(kHelloClip, "default", model);
    ASSERT_EQ(frames.back().faces.size(), 1U);
    const Age age = frames.back().faces[0].age.value_or(Age{});
    EXPECT_GT(age.samples, 1);
    EXPECT_TRUE(age.low <= age.years && age.years <= age.high) << age.years;
    EXPECT_TRUE(age.years > 18 && age.years < 65) << age.years;
    answers.emplace(age.years, age.low, age.high);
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
  const auto ours = frames_through(clip, "default", "mlbp-gabor-svr");
  const auto haar = frames_through(clip, "haar", "mlbp-gabor-svr");
  for (size_t i = kFrames / 2; i < kFrames; ++i) {
    ASSERT_EQ(haar[i].faces.size(), 1U) << i;
    const Face& face = haar[i].faces[0];
    EXPECT_EQ(face.track, haar[kFrames / 2].faces[0].track);
    EXPECT_TRUE(face.age);
    const Face& known = ours[i].faces.at(0);
    for (const int eye : {0, 1}) {
      EXPECT_NEAR(face.landmarks[eye].x, known.landmarks[eye].x, 0.15 * known.box.width);
      EXPECT_NEAR(face.landmarks[eye].y, known.landmarks[eye].y, 0.15 * known.box.width);
    }
  }
}

}  // namespace
}  // namespace agelens::testing
