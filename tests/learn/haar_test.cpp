#include "detect/haar.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <opencv2/objdetect.hpp>

#include "photo/read_photo.hpp"
#include "support/support.hpp"

namespace agelens {
namespace {

TEST(Haar, FindsWhatOpenCvFinds) {
  cv::Mat frame;
  cv::resize(read_photo("/usr/share/forensics-samples/original-files/pic2/IMG_20200608_111614.jpg"),
             frame, {}, 0.125, 0.125, cv::INTER_AREA);
  std::vector<cv::Rect> theirs;
  cv::CascadeClassifier(HaarCascade::locate("frontalface_alt2"))
      .detectMultiScale(frame, theirs, 1.1, 3, 0, {50, 50});
  const auto detector = make_still_detector("haar");
  const auto ours = detector->detect(Luma::of(frame), {.min_size = 54});
  ASSERT_EQ(theirs.size(), 1U);
  ASSERT_EQ(ours.size(), 1U);
  EXPECT_GT(overlap(ours[0].box, theirs[0]), 0.65);
  EXPECT_TRUE(detector->detect(Luma::of(frame({0, 0, 5, 5})), {}).empty());
}

TEST(Haar, MeasuresTheRollFromTheEyes) {
  const auto folder = testing::shared_data("orl");
  if (!exists(folder)) GTEST_SKIP() << "needs " << folder;
  const auto detector = make_still_detector("haar");
  std::vector<double> turns;
  for (int person = 1; person <= 12; ++person) {
    const cv::Mat photo = read_photo(folder / ("s" + std::to_string(person)) / "1.png");
    const auto roll_at = [&](double degrees) {
      cv::Mat move = cv::getRotationMatrix2D({46, 56}, degrees, 1.5);
      move.col(2) += 50;
      cv::Mat turned;
      cv::warpAffine(photo, turned, move, {192, 212}, cv::INTER_LINEAR, cv::BORDER_REPLICATE);
      const auto faces = detector->detect(Luma::of(turned), {.min_size = 90});
      const cv::Point2f eyes =
          faces.empty() ? cv::Point2f(1, 0) : faces[0].landmarks[1] - faces[0].landmarks[0];
      return std::atan2(eyes.y, eyes.x) * 180 / CV_PI;
    };
    turns.push_back(roll_at(-8) - roll_at(8));
  }
  std::ranges::sort(turns);
  EXPECT_NEAR(turns[turns.size() / 2], 16, 4);
}

}  // namespace
}  // namespace agelens
