#include <gtest/gtest.h>

#include <limits>
#include <opencv2/imgproc.hpp>

#include "align/five_point.hpp"
#include "image/crop.hpp"

namespace agelens {
namespace {

cv::Mat smooth_noise(cv::Size size, int type = CV_8U) {
  cv::Mat picture(size / 12, type);
  cv::RNG(3).fill(picture, cv::RNG::UNIFORM, 0, 256);
  cv::resize(picture, picture, size, 0, 0, cv::INTER_CUBIC);
  return picture;
}

cv::Mat shrunk(const Luma& frame, int factor) {
  cv::Mat out(frame.size() / factor, CV_8U);
  shrink(frame, {}, factor, out);
  return out;
}

TEST(Shrink, EqualsAreaAveragingAtEveryFactor) {
  for (int factor = 1; factor <= 13; ++factor) {
    cv::Mat picture = smooth_noise(cv::Size(67, 15) * factor);
    if (factor > kRowsACell) picture = cv::repeat(picture.row(0), picture.rows, 1);
    cv::Mat expected;
    cv::resize(picture, expected, {67, 15}, 0, 0, cv::INTER_AREA);
    EXPECT_LE(cv::norm(shrunk(Luma::of(picture), factor), expected, cv::NORM_INF), 1) << factor;
  }
}

TEST(Shrink, ReadsEveryLayoutAlike) {
  const cv::Mat colour = smooth_noise({150, 60}, CV_8UC3);
  cv::Mat grey;
  cv::cvtColor(colour, grey, cv::COLOR_BGR2GRAY);
  const auto difference = [&](const cv::Mat& pixels, Luma layout) {
    layout.data = pixels.data;
    layout.width = pixels.cols;
    layout.height = pixels.rows;
    layout.stride = static_cast<ptrdiff_t>(pixels.step);
    layout.step = static_cast<int>(pixels.elemSize());
    return cv::norm(shrunk(layout, 3), shrunk(Luma::of(grey), 3), cv::NORM_INF);
  };
  cv::Mat other;
  EXPECT_LE(difference(colour, {.coding = Luma::Coding::kRgb, .rgb = {2, 1, 0}}), 1);
  cv::cvtColor(colour, other, cv::COLOR_BGR2RGBA);
  EXPECT_LE(difference(other, {.coding = Luma::Coding::kRgb}), 1);
  grey.convertTo(other, CV_16U, 4);
  EXPECT_LE(difference(other, {.coding = Luma::Coding::kWord, .shift = 2}), 1);
  grey.convertTo(other, CV_8U, 219.0 / 255, 16);
  EXPECT_LE(difference(other, {.limited_range = true}), 1);
  cv::merge(std::vector<cv::Mat>{grey, 255 - grey}, other);
  EXPECT_EQ(difference(other, {}), 0);
}

TEST(Crop, AgreesWithOpenCvsWarp) {
  const cv::Mat picture = smooth_noise({480, 480});
  cv::RNG random(1);
  for (int trial = 0; trial < 40; ++trial) {
    const float turn = trial % 2 == 0 ? 0 : random.uniform(-3.0F, 3.0F);
    Placement place = Placement::around({240, 235.3F}, {48, 48}, random.uniform(0.3F, 3.0F), turn);
    if (trial % 3 == 0) place = place.mirrored(48);
    cv::Mat ours(48, 48, CV_8U);
    crop(Luma::of(picture), place, ours);
    const cv::Point2f first = place.to_frame({0.5F, 0.5F}) - cv::Point2f(0.5F, 0.5F);
    const cv::Matx23f map(place.across.x, place.down.x, first.x, place.across.y, place.down.y,
                          first.y);
    cv::Mat theirs;
    cv::warpAffine(picture, theirs, map, ours.size(), cv::INTER_LINEAR | cv::WARP_INVERSE_MAP);
    EXPECT_LT(cv::norm(ours, theirs, cv::NORM_L1) / 48 / 48, 0.6 + place.scale()) << trial;
  }
}

TEST(Crop, SurvivesAnyPlacement) {
  const cv::Mat picture(31, 17, CV_8U, cv::Scalar(kOutside));
  const std::array wild = {
      0.0F, -1.0F, 3.7F, 900.0F, -1e5F, 1e30F, std::numeric_limits<float>::quiet_NaN()};
  cv::RNG random(2);
  const auto any = [&] {
    return cv::Point2f(wild[random.uniform(0, 7)], wild[random.uniform(0, 7)]);
  };
  for (int trial = 0; trial < 300; ++trial) {
    cv::Mat out = cv::Mat::zeros(24, 24, CV_8U);
    crop(Luma::of(picture), {any(), any(), any()}, out);
    EXPECT_EQ(cv::countNonZero(out != kOutside), 0) << trial;
  }
}

TEST(Normalise, RemovesExposure) {
  cv::Mat bright = smooth_noise({96, 96});
  cv::Mat dim = bright * 0.3 + 20;
  normalise(bright);
  normalise(dim);
  EXPECT_LE(cv::norm(bright, dim, cv::NORM_INF), 4);
}

TEST(Align, FollowsATurnedAndScaledFace) {
  const Landmarks upright = mean_landmarks({10, 20, 80, 100});
  const Placement move = Placement::around({300, 200}, {100, 100}, 2.5F, 0.6F);
  Landmarks moved;
  for (size_t i = 0; i < moved.size(); ++i) moved[i] = move.to_frame(upright[i]);
  for (size_t i = 0; i < moved.size(); ++i) {
    EXPECT_LT(cv::norm(align_five_points(moved, 96).to_crop(moved[i]) -
                       align_five_points(upright, 96).to_crop(upright[i])),
              0.01);
  }
}

}  // namespace
}  // namespace agelens
