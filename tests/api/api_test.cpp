#include <agelens/agelens.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <omp.h>

#include <clocale>
#include <cmath>
#include <future>
#include <memory>
#include <opencv2/core/utility.hpp>

#include "record/json.hpp"
#include "support/support.hpp"

namespace agelens::testing {
namespace {

using ::testing::HasSubstr;
using Analyser = std::unique_ptr<AgelensAnalyser, decltype(&agelens_analyser_free)>;
using Record = std::unique_ptr<AgelensRecord, decltype(&agelens_record_free)>;

/// The part of a 1280x720 frame that holds the face, so that rows are padded.
AgelensLuma face() {
  static const std::string frame =
      run({"ffmpeg", "-i", kHelloClip, "-frames", "1", "-f", "rawvideo", "-pix_fmt", "gray", "-"})
          .out;
  return {reinterpret_cast<const uint8_t*>(&frame.at(82 * 1280 + 114)), 256, 192, 1280, false};
}

Analyser analyser_for(const char* source) {
  const AgelensSettings settings{
      .size = sizeof settings, .source = source, .min_size = 40, .age_limit = 99};
  return {agelens_analyser_new(&settings), agelens_analyser_free};
}

/// The record after a second of the face.
Record watch(const Analyser& analyser, double from) {
  const AgelensLuma frame = face();
  Record record(nullptr, agelens_record_free);
  for (int i = 0; i < 10; ++i)
    record.reset(agelens_analyse_frame(analyser.get(), &frame, from + i / 10.0));
  return record;
}

TEST(Api, ARecordOutlivesItsAnalyserAndAgreesWithItsJson) {
  const Record record = watch(analyser_for("door"), 5);
  ASSERT_GE(record->face_count, 1);
  const AgelensFace& found = *record->faces[0];
  const Face parsed = frame_from_json(agelens_record_json(record.get())).faces.at(0);
  EXPECT_STREQ(record->source, "door");
  EXPECT_EQ(record->frame, 9);
  EXPECT_DOUBLE_EQ(record->pts, 5.9);
  EXPECT_TRUE(std::isnan(record->utc));
  EXPECT_EQ(record->live[0], parsed.track);
  EXPECT_GT(overlap({found.x, found.y, found.width, found.height}, parsed.box), 0.9);
  EXPECT_NEAR(found.landmarks[4][1], parsed.landmarks[4].y, 0.1);
  ASSERT_NE(found.age, nullptr);
  EXPECT_NEAR(found.age->years, parsed.age.value_or(Age{}).years, 0.1);
  EXPECT_EQ(found.verdict, AGELENS_UNDER);
  EXPECT_EQ(found.zones[0], nullptr);
}

TEST(Api, AStepBackInTimeEndsTracksAndAPhotoDoesNot) {
  const Analyser analyser = analyser_for("clock");
  const uint64_t track = watch(analyser, 10)->faces[0]->track;
  const AgelensLuma picture = face();
  const Record photo(agelens_analyse_photo(analyser.get(), &picture), agelens_record_free);
  ASSERT_GE(photo->face_count, 1);
  EXPECT_NE(photo->faces[0]->age, nullptr);
  EXPECT_EQ(watch(analyser, 11)->faces[0]->track, track);
  EXPECT_GT(watch(analyser, 0)->faces[0]->track, track);
}

TEST(Api, AnalysersRunSideBySideAndMoveBetweenThreads) {
  const float alone = watch(analyser_for("alone"), 0)->faces[0]->age->years;
  std::vector<std::future<Record>> records(4);
  for (auto& record : records)
    record = std::async(std::launch::async, watch, analyser_for("many"), 0);
  for (auto& record : records) EXPECT_EQ(record.get()->faces[0]->age->years, alone);
}

TEST(Api, LeavesTheHostAsItWas) {
  const auto state = [] {
    std::string text =
        fmt::format("{} {} {}", omp_get_max_threads(), cv::getNumThreads(),
                    std::setlocale(LC_ALL, nullptr));  // NOLINT(concurrency-mt-unsafe)
    for (char** variable = environ; *variable != nullptr; ++variable) text += *variable;
    const std::filesystem::directory_iterator threads("/proc/self/task");
    return text + std::to_string(std::distance(threads, {}));
  };
  omp_set_num_threads(3);
  const std::string before = state();
  const Analyser analyser = analyser_for("guest");
  watch(analyser, 0);
  EXPECT_EQ(state(), before);
}

TEST(Api, MistakesGiveNullAndACause) {
  const auto refusal = [](const void* result) {
    return result == nullptr ? agelens_error() : "accepted";
  };
  AgelensSettings settings{};
  EXPECT_THAT(refusal(agelens_analyser_new(&settings)), HasSubstr("settings.size"));
  settings = {.size = sizeof settings, .threshold = NAN};
  EXPECT_THAT(refusal(agelens_analyser_new(&settings)), HasSubstr("threshold"));
  settings = {.size = sizeof settings, .model = "absent.agm"};
  EXPECT_THAT(refusal(agelens_analyser_new(&settings)), HasSubstr("absent.agm"));

  const Analyser analyser(agelens_analyser_new(nullptr), agelens_analyser_free);
  AgelensLuma frame = face();
  EXPECT_THAT(refusal(agelens_analyse_frame(nullptr, &frame, 0)), HasSubstr("analyser is NULL"));
  EXPECT_THAT(refusal(agelens_analyse_frame(analyser.get(), nullptr, 0)),
              HasSubstr("picture is NULL"));
  EXPECT_THAT(refusal(agelens_analyse_frame(analyser.get(), &frame, NAN)), HasSubstr("time"));
  frame.stride = 100;
  EXPECT_THAT(refusal(agelens_analyse_frame(analyser.get(), &frame, 0)), HasSubstr("stride"));
  frame.height = 20000;
  EXPECT_THAT(refusal(agelens_analyse_photo(analyser.get(), &frame)), HasSubstr("16384"));

  frame.width = frame.height = 1;
  EXPECT_TRUE(Record(agelens_analyse_frame(analyser.get(), &frame, 0), agelens_record_free));
  EXPECT_TRUE(Record(agelens_analyse_photo(analyser.get(), &frame), agelens_record_free));
}

}  // namespace
}  // namespace agelens::testing
