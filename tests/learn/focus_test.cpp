#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

#include "drawn_faces.hpp"
#include "learn/degrade.hpp"
#include "learn/fit/fit_focus.hpp"

namespace agelens {
namespace {

/// With room around it.
LabelledFace portrait(int side, float sigma = 0) {
  LabelledFace face = testing::drawn_face(60, 1, 0, side);
  cv::copyMakeBorder(face.photo, face.photo, side / 2, side / 2, side / 2, side / 2,
                     cv::BORDER_REPLICATE);
  for (cv::Point2f& point : face.found.landmarks) {
    point += cv::Point2f(cv::Point(side / 2, side / 2));
  }
  face.photo = blurred_photo(face.photo, face.found.landmarks, sigma);
  return face;
}

Focus focus_of(const LabelledFace& face) {
  return FocusModel::load()->measure(Luma::of(face.photo), face.found.landmarks);
}

TEST(Focus, FallsWithBlurAndWithSize) {
  for (int sigma = 1; sigma < kSigmas; ++sigma) {
    EXPECT_LT(focus_of(portrait(150, sigma)).score, focus_of(portrait(150, sigma - 1)).score);
  }
  EXPECT_EQ(focus_of(portrait(150)).group, BlurGroup::kFocused);
  EXPECT_EQ(focus_of(portrait(150, 5)).group, BlurGroup::kBlurred);
  EXPECT_LT(focus_of(portrait(24)).score, focus_of(portrait(150)).score - 25);
}

TEST(Focus, IgnoresExposure) {
  for (const float sigma : {0, 2, 4}) {
    LabelledFace dim = portrait(150, sigma);
    dim.photo = dim.photo * 0.3 + 20;
    EXPECT_NEAR(focus_of(dim).score, focus_of(portrait(150, sigma)).score, 3);
  }
}

TEST(Focus, TakesNeitherNoiseNorTheFramesEdgeForDetail) {
  cv::RNG random(1);
  for (const int side : {50, 90, 200}) {
    const LabelledFace soft = portrait(side, 4);
    LabelledFace noisy = portrait(side, 4);
    add_noise(noisy.photo, 12, random);
    EXPECT_LT(focus_of(noisy).score, focus_of(soft).score + 5) << side;
    LabelledFace cut = soft;
    cut.photo = soft.photo.colRange(0, side * 5 / 4) * 0.3;
    EXPECT_EQ(focus_of(cut).group, BlurGroup::kBlurred) << side;
  }
}

TEST(Focus, FittedThresholdsPartTheDegrees) {
  cv::RNG random(1);
  std::vector<FocusSweep> sweeps(400);
  for (FocusSweep& sweep : sweeps) {
    sweep = {0.6F, 0.45F, 0.3F, 0.2F, 0.15F, 0.1F};
    for (float& power : sweep) power += static_cast<float>(random.gaussian(0.03));
  }
  const FocusFit fit = fit_focus(sweeps);
  EXPECT_NEAR(fit.model.judge(0.3F).score, 50, 2);
  EXPECT_NEAR(fit.cuts[0], 0.25, 0.02);
  EXPECT_NEAR(fit.cuts[1], 0.375, 0.03);
  EXPECT_EQ(fit.model.judge(0.3F).group, BlurGroup::kSlightlyBlurred);
  EXPECT_LT(fit.model.thresholds[0], fit.model.thresholds[1]);
}

}  // namespace
}  // namespace agelens
