#include <gtest/gtest.h>

#include <fstream>
#include <opencv2/imgproc.hpp>

#include "base/error.hpp"
#include "detect/still_detector.hpp"
#include "harness.hpp"
#include "photo/read_photo.hpp"
#include "scenes.hpp"

namespace agelens::testing {
namespace {

/// Real people of known age, from APPA-REAL's validation set.
class People : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(labels_)) GTEST_SKIP() << "needs " << labels_;
  }

  /// The first `count` in the age range whose photo shows one large face, as 120x140 heads.
  std::vector<cv::Mat> heads(int youngest, int oldest, size_t count) {
    std::vector<cv::Mat> found;
    std::ifstream file(labels_);
    std::string name;
    std::getline(file, name);
    for (int age = 0; found.size() < count && std::getline(file >> std::ws, name, ',') >> age;) {
      if (age < youngest || age > oldest) continue;
      const cv::Mat photo = read_photo(labels_.parent_path() / name);
      const std::vector<Detection> faces = detector_->detect(Luma::of(photo), {.threshold = 0.9F});
      if (faces.size() != 1 || faces[0].box.height < 76) continue;
      const float zoom = faces[0].box.height / 76;
      cv::Mat head;
      cv::getRectSubPix(photo, cv::Size(cv::Size2f(120, 140) * zoom), centre_of(faces[0].box),
                        head);
      cv::resize(head, found.emplace_back(), {120, 140}, 0, 0, cv::INTER_AREA);
    }
    if (found.size() < count) throw Error("too few people of that age");
    return found;
  }

  /// Later heads hide earlier ones.
  static cv::Mat staged(const std::vector<std::pair<cv::Mat, int>>& heads_at) {
    cv::Mat picture = empty_scene();
    for (const auto& [head, x] : heads_at) paste_head(picture, head, {x, 120});
    return picture;
  }

  static Age alone(const cv::Mat& head, int limit = 18) {
    return age_of(only_face(
        Harness(kChain + " age-limit=" + std::to_string(limit)).show(staged({{head, 160}}), 12)));
  }

  /// `young` walks right and `old` left. Once they are apart again, each must have kept near to the
  /// age that it gets alone, and a child must not be `over`.
  static void expect_no_blend(const cv::Mat& young, const cv::Mat& old, bool young_in_front) {
    const std::array own{alone(young), alone(old)};
    const float tolerance = (own[1].years - own[0].years) / 3;
    const auto is_over = [](const Age& age) {
      return age.limit && age.limit->verdict == Verdict::kOver;
    };
    Harness harness(kChain + " age-limit=18");
    FrameRecord record;
    for (int x = 60; x <= 260; x += 4) {
      std::vector<std::pair<cv::Mat, int>> heads_at{{young, x}, {old, 320 - x}};
      if (young_in_front) std::swap(heads_at[0], heads_at[1]);
      record = harness.show(staged(heads_at));
      for (const Face& face : record.faces) {
        const float centre = centre_of(face.box).x;
        const bool apart = x >= 210;
        const bool is_young = std::abs(centre - x) < std::abs(centre - (320 - x));
        if (!face.age || !apart) continue;
        EXPECT_NEAR(face.age->years, own.at(is_young ? 0 : 1).years, tolerance) << "at " << x;
        EXPECT_FALSE(is_young && is_over(*face.age) && own[0].years < 14) << "at " << x;
      }
    }
    EXPECT_EQ(record.faces.size(), 2U);
  }

  std::filesystem::path labels_ = shared_data("appa/val.csv");
  std::unique_ptr<StillDetector> detector_ = make_still_detector();
};

TEST_F(People, WhoCrossNeverBlendTheirAges) {
  // The clearest cases, so that a blend cannot hide in the model's own error.
  const auto years = [](const cv::Mat& head) { return alone(head).years; };
  const cv::Mat old = std::ranges::max(heads(68, 75, 5), {}, years);
  for (const auto& [youngest, oldest] : {std::pair(19, 21), {4, 8}}) {
    const cv::Mat young = std::ranges::min(heads(youngest, oldest, 5), {}, years);
    SCOPED_TRACE(youngest);
    expect_no_blend(young, old, true);
    expect_no_blend(young, old, false);
  }
}

TEST_F(People, InheritNoAgeWhenACameraRestarts) {
  const cv::Mat child = heads(4, 8, 1)[0];
  Harness harness;
  harness.show(staged({{heads(68, 75, 1)[0], 160}}), 25);
  harness.set_time(0);
  EXPECT_EQ(age_of(only_face(harness.show(staged({{child, 160}}), 12))).years, alone(child).years);
  EXPECT_EQ(harness.messages().lives(), "new end:restart new");
}

TEST_F(People, WhoAreInfantsAreNeverConfidentAdults) {
  std::vector<float> years;
  for (const cv::Mat& head : heads(0, 5, 20)) {
    const Age age = alone(head);
    EXPECT_NE(age.limit.value_or(LimitCheck{}).verdict, Verdict::kOver);
    years.push_back(age.years);
  }
  std::ranges::sort(years);
  EXPECT_LT((years[9] + years[10]) / 2, 8);
}

}  // namespace
}  // namespace agelens::testing
