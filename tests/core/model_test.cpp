#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <omp.h>

#include <future>
#include <opencv2/imgproc.hpp>

#include "base/error.hpp"
#include "detect/still_detector.hpp"
#include "estimate/network_model.hpp"
#include "model/model_file.hpp"
#include "model/store.hpp"
#include "nn/reference.hpp"
#include "nn/runner.hpp"
#include "support/footage.hpp"
#include "support/support.hpp"

namespace agelens {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

ModelFile shipped(const std::string& kind) {
  return read_model(locate_model("default", kind == "age" ? ".agm" : "." + kind + ".agm"), kind);
}

cv::Mat face_at(cv::Size size) {
  cv::Mat picture;
  cv::resize(testing::portrait(), picture, size, 0, 0, cv::INTER_AREA);
  return picture;
}

// meson.build runs this suite a second time with oneDNN held to AVX2.
TEST(Inference, AgreesWithTheFloatReference) {
  for (const auto& [kind, size] : {std::pair("finder", cv::Size(96, 64)),
                                   {"refiner", {48, 48}},
                                   {"verifier", {80, 80}},
                                   {"age", {96, 96}}}) {
    const nn::Network network = nn::Network::from(shipped(kind));
    nn::Runner runner(std::make_shared<nn::Engine>(network));
    const cv::Mat expected = nn::run_reference(network, face_at(size));
    EXPECT_LT(cv::norm(runner.run(face_at(size)), expected, cv::NORM_RELATIVE | cv::NORM_L2), 0.04)
        << kind;
  }
}

TEST(Inference, DoesNotSaturateOnTheLargestWeights) {
  const nn::Wiring wiring{.outputs = 16, .padding = 0};
  const nn::Network network{{4, 0},
                            {{wiring, cv::Mat(16, 144, CV_8S, cv::Scalar(nn::kMaxWeight)),
                              cv::Mat::ones(1, 16, CV_32F), cv::Mat::zeros(1, 16, CV_32F)}}};
  const cv::Mat white(16, 16, CV_8U, cv::Scalar(255));
  nn::Runner runner(std::make_shared<nn::Engine>(network));
  EXPECT_LT(cv::norm(runner.run(white), nn::run_reference(network, white), cv::NORM_INF), 0.1);
}

TEST(Inference, RefusesANetworkThatWouldExhaustTheHost) {
  const nn::Network network{{2, 0},
                            {{{.outputs = 512, .kernel = 1, .padding = 0}},
                             {{.outputs = 512, .kernel = 1, .padding = 0, .source = 0}},
                             {{.outputs = 512, .kernel = 1, .padding = 0, .source = 1}}}};
  EXPECT_THAT(
      [&] {
        network.expect({16, 16}, {8, 8}, 512);
      },
      ThrowsMessage<Error>(HasSubstr("too costly")));
}

TEST(Inference, GivesTheSameOnAnyThreadAndAfterOtherSizes) {
  const auto engine = std::make_shared<nn::Engine>(nn::Network::from(shipped("finder")));
  nn::Runner first(engine);
  nn::Runner second(engine);
  const cv::Mat picture = face_at({64, 64});
  const cv::Mat expected = first.run(picture).clone();
  const auto elsewhere = [&](nn::Runner* runner) {
    runner->run(picture, {256, 128});
    return cv::norm(runner->run(picture), expected);
  };
  auto one = std::async(std::launch::async, elsewhere, &first);
  auto other = std::async(std::launch::async, elsewhere, &second);
  EXPECT_EQ(one.get(), 0);
  EXPECT_EQ(other.get(), 0);
}

TEST(Inference, LeavesTheHostsThreadCountAlone) {
  omp_set_num_threads(5);
  nn::Runner(std::make_shared<nn::Engine>(nn::Network::from(shipped("refiner"))))
      .run(face_at({48, 48}));
  EXPECT_EQ(omp_get_max_threads(), 5);
}

TEST(ModelFile, KeepsItsContents) {
  ModelFile file{.kind = "age", .info = {{"note", "größer"}}};
  file.arrays["a"] = (cv::Mat_<float>(2, 2) << 1, -2, 3, 4.5);
  file.arrays["empty"] = cv::Mat(0, 0, CV_8S);
  const ModelFile read = ModelFile::from_bytes(file.to_bytes());
  EXPECT_EQ(read.info, file.info);
  EXPECT_EQ(cv::norm(read.array("a", CV_32F, 2, 2), file.arrays["a"]), 0);
  EXPECT_THROW(static_cast<void>(read.array("a", CV_32F, 2, 3)), Error);
}

TEST(ModelFile, OpensFormatVersionOne) {
  const ModelFile file = read_model(testing::source_dir() / "tests/core/version-1.agm", "sample");
  EXPECT_EQ(file.info.at("answer"), 42);
  EXPECT_EQ(file.array("row", CV_32F, 1, 2).at<float>(1), 2.5F);
}

TEST(ModelFile, NamesTheFileAndWhatIsWrongWithIt) {
  const testing::Scratch scratch;
  const std::string path = scratch / "bad.agm";
  const auto refuses = [&](const char* cause) {
    EXPECT_THAT([&] { AgeModel::load(path); },
                ThrowsMessage<Error>(AllOf(HasSubstr(path), HasSubstr(cause))));
  };
  const std::string good = shipped("age").to_bytes();
  refuses("No such file");
  testing::write_file(path, "plain text");
  refuses("not an agelens model");
  testing::write_file(path, good.substr(0, good.size() / 2));
  refuses("truncated");
  testing::write_file(path, std::string(good).replace(9000, 4, "oops"));
  refuses("checksum");
  testing::write_file(path, std::string(good).replace(8, 1, "\x07"));
  refuses("newer");
  std::filesystem::resize_file(path, ModelFile::kMaxBytes + 1);
  refuses("limit of 256 MB");
  shipped("finder").save(path);
  refuses("its kind is 'finder'");

  ModelFile file = shipped("age");
  file.arrays["3.weights"].at<int8_t>(0) = 64;
  file.save(path);
  refuses("weights beyond");
  file = shipped("age");
  file.info["layers"][2]["source"] = 7;
  file.save(path);
  refuses("wired wrongly");
  file = shipped("age");
  file.arrays.erase("mirror/3.biases");
  file.save(path);
  refuses("mirror/3.biases");
  file = shipped("age");
  file.info["side"] = 32;
  file.save(path);
  refuses("does not fit");
}

TEST(NetworkModel, ReadsMirrorImagesWithItsSecondNetwork) {
  ModelFile file = shipped("age");
  file.arrays.at(std::string(NetworkModel::kMirror) + "10.biases").at<float>(80) = 100;
  const auto estimator = AgeModel::from(file)->estimator();
  const cv::Mat& picture = testing::portrait();
  const Detection face = make_still_detector()->detect(Luma::of(picture), {}).at(0);
  EXPECT_LT(estimator->read(Luma::of(picture), face, Effort::kFrame).years(), 70);
  EXPECT_NEAR(estimator->read(Luma::of(picture), face, Effort::kMirroredFrame).years(), 80, 0.5);
}

TEST(ModelStore, SharesOneCopy) {
  const auto model = AgeModel::load("default");
  EXPECT_EQ(AgeModel::load("default"), model);
  EXPECT_THAT([] { AgeModel::load("nonesuch"); }, ThrowsMessage<Error>(HasSubstr("nonesuch")));
}

}  // namespace
}  // namespace agelens
