#include "drawn_faces.hpp"

#include <gtest/gtest.h>
#include <omp.h>

#include <opencv2/imgproc.hpp>

#include "align/five_point.hpp"
#include "learn/degrade.hpp"
#include "photo/jpeg.hpp"
#include "support/support.hpp"

namespace agelens::testing {
namespace {

/// Tests run side by side, where spare threads only spin.
class OneThread : public ::testing::Environment {
  void SetUp() override {
    setenv("OMP_NUM_THREADS", "1", 1);  // NOLINT(concurrency-mt-unsafe): no thread runs yet.
    omp_set_num_threads(1);
    cv::setNumThreads(0);
  }
};
[[maybe_unused]] const auto* const kOneThread = ::testing::AddGlobalTestEnvironment(new OneThread);

}  // namespace

LabelledFace drawn_face(float age, int person, int take, int side) {
  constexpr int kDrawn = 224;
  const Landmarks marks = mean_landmarks({0, 0, kDrawn, kDrawn});
  cv::RNG own(0x9E3779B97F4A7C15 * (person + 1));
  cv::Mat blotches(6, 6, CV_8U);
  own.fill(blotches, cv::RNG::UNIFORM, 130, 190);
  cv::Mat photo;
  cv::resize(blotches, photo, {kDrawn, kDrawn});
  for (const int eye : {0, 1}) cv::circle(photo, marks[eye], 11, 30, cv::FILLED, cv::LINE_AA);
  cv::line(photo, marks[3], marks[4], 50, 5, cv::LINE_AA);
  const cv::Point2f bridge = (marks[0] + marks[1]) / 2;
  cv::line(photo, bridge, bridge + cv::Point2f(0, 8 * std::sqrt(age)), 40, 14, cv::LINE_AA);
  for (int y = 24; y < 64; y += 12) {
    cv::line(photo, {55, y}, {169, y}, 160 - 2 * age, 4, cv::LINE_AA);
  }

  cv::resize(photo, photo, {side, side}, 0, 0, cv::INTER_AREA);
  cv::RNG noise(1 + 1000 * person + take);
  add_noise(photo, 1, noise);
  const cv::Rect2f whole(0, 0, side, side);
  const std::string name = "p" + std::to_string(person);
  return {{name + "-" + std::to_string(take) + ".jpg", age, name},
          photo,
          {whole, mean_landmarks(whole), 1}};
}

std::vector<LabelledFace> drawn_faces(int count, int first_person, int youngest, int oldest) {
  std::vector<LabelledFace> faces;
  faces.reserve(count);
  for (int i = 0; i < count; ++i) {
    const int age = youngest + i * (oldest - youngest + 1) / count;
    faces.push_back(drawn_face(static_cast<float>(age), first_person + i));
  }
  return faces;
}

std::filesystem::path save_faces(const std::vector<LabelledFace>& faces,
                                 const std::filesystem::path& folder) {
  create_directories(folder);
  std::string rows = "file,age,person\n";
  for (const auto& [label, photo, found, shape] : faces) {
    write_file(folder / label.file, encode_jpeg(photo, 95));
    rows +=
        label.file.string() + "," + std::to_string(cvRound(label.age)) + "," + label.person + "\n";
  }
  write_file(folder / "labels.csv", rows);
  return folder / "labels.csv";
}

}  // namespace agelens::testing
