#include <gtest/gtest.h>

#include <opencv2/core.hpp>
#include <set>

#include "base/error.hpp"
#include "drawn_faces.hpp"
#include "estimate/estimator.hpp"
#include "learn/fit/fit_calibration.hpp"
#include "learn/fit/refit.hpp"
#include "learn/maths/sampling.hpp"
#include "learn/measure/evaluate.hpp"
#include "model/model_file.hpp"
#include "model/store.hpp"
#include "support/expect.hpp"
#include "support/support.hpp"

namespace agelens {
namespace {

using testing::drawn_face;
using testing::drawn_faces;
using testing::kSmallRecipe;

constexpr std::array<float, 1> kSharp = {0};
constexpr std::array kShipped = {"mlbp-gabor-svr", "bsif-lbp", "ordinal-elm", "child-svm-tree",
                                 "eigenface-groups"};

/// Through the bytes of its file.
std::unique_ptr<AgeEstimator> trained(const Recipe& recipe,
                                      const std::vector<LabelledFace>& faces) {
  return AgeModel::from(ModelFile::from_bytes(recipe.model_bytes(train(recipe, faces).panel)))
      ->estimator();
}

AgeReading read(AgeEstimator& estimator, const LabelledFace& face) {
  return estimator.read(Luma::of(face.photo), face.found, Effort::kFrame);
}

double mean_error(AgeEstimator& estimator, const std::vector<LabelledFace>& faces) {
  double sum = 0;
  for (const auto& face : faces) sum += std::abs(read(estimator, face).years() - face.label.age);
  return sum / static_cast<double>(faces.size());
}

TEST(Recipes, AnyPartsCanBeMixed) {
  const auto faces = drawn_faces(60);
  const auto fresh = drawn_faces(15, 100);
  for (const char* changes :
       {"features = [{kind = 'lbp', radii = [1, 2]}, {kind = 'gabor'}]\nreduction.scale = "
        "'z-score'",
        "features = [{kind = 'bsif', sizes = 5}]\npredictor = {kind = 'svr', cost = 100}",
        "features = [{kind = 'bif', side = 32, bands = 2}]\nreduction.scale = 'range'",
        "features = [{kind = 'shape', components = 5, weight = 0.1}, {kind = 'texture'}]\n"
        "reduction.components = 0\nregion = {kind = 'points'}",
        "predictor = {kind = 'ordinal-elm'}\nregion = {kind = 'five-point', width = 32, height = "
        "32}",
        "predictor = {kind = 'nearest-mean', groups = [0, 20, 45, 70]}",
        "predictor = {kind = 'dag', groups = [0, 20, 45, 80], gate = false}",
        "predictor = {kind = 'one-versus-rest', groups = [0, 20, 45, 80], gate = false}",
        "predictor = {kind = 'one-versus-one', groups = [0, 20, 45, 80], gate = false}"}) {
    // Guessing is off by 17.
    EXPECT_LT(mean_error(*trained(Recipe::parse(kSmallRecipe, changes), faces), fresh), 11)
        << changes;
  }
}

TEST(Recipes, BlurGroupsReadBlurredFacesBetter) {
  const auto faces = drawn_faces(50);
  auto fresh = drawn_faces(20, 100);
  for (auto& face : fresh) face.photo = blurred_photo(face.photo, face.found.landmarks, 4);
  const std::string gabor = "features = [{kind = 'gabor', wavelengths = [3, 6]}]\n";
  const double naive = mean_error(*trained(Recipe::parse(kSmallRecipe, gabor), faces), fresh);
  const double aware =
      mean_error(*trained(Recipe::parse(kSmallRecipe, gabor + "blur.groups = 5"), faces), fresh);
  EXPECT_LT(aware, 0.6 * naive);
}

TEST(Recipes, OverlappedGroupsFuseTwoExperts) {
  const Panel panel{.blur = {.aware = true}, .focus = {1, {20, 40, 60, 80}}};
  EXPECT_EQ(panel.experts_for(0), (std::array{0, 0}));
  EXPECT_EQ(panel.experts_for(0.65F), (std::array{0, 1}));
  EXPECT_EQ(panel.experts_for(1), (std::array{1, 1}));
  EXPECT_EQ(panel.experts_for(1.5F), (std::array{1, 2}));
  EXPECT_EQ(panel.experts_for(9), (std::array{2, 2}));
  EXPECT_EQ(fuse(Fusion::kMin, {30, 63}), 30);
  EXPECT_EQ(fuse(Fusion::kMax, {30, 63}), 63);
  EXPECT_EQ(fuse(Fusion::kSum, {30, 63}), 46.5F);
}

TEST(Recipes, TheChildTreeGivesOthersAWideRange) {
  auto faces = drawn_faces(160, 0, 4, 11);
  for (auto& adult : drawn_faces(60, 200, 16, 70)) faces.push_back(adult);
  const auto tree =
      trained(Recipe::parse(kSmallRecipe,
                            "predictor = {kind = 'svm-tree', gamma = 0.3, cost = 300}\n"
                            "reduction.components = 40\ntraining.mirror = false"),
              faces);
  EXPECT_LT(mean_error(*tree, drawn_faces(16, 300, 4, 11)), 1.5);
  const AgeReading adult = read(*tree, drawn_face(40, 400));
  EXPECT_GT(adult.low(), 11);
  EXPECT_GT(adult.high() - adult.low(), 30);
}

TEST(Recipes, AClassifierOnAFewCentresKeepsItsRareChildren) {
  auto faces = drawn_faces(32, 0, 4, 11);
  for (auto& adult : drawn_faces(600, 200, 16, 70)) faces.push_back(adult);
  const auto tree = trained(
      Recipe::parse(kSmallRecipe,
                    "predictor = {kind = 'svm-tree', gamma = 0.3, cost = 300, centres = 64}\n"
                    "training.mirror = false"),
      faces);
  EXPECT_LT(mean_error(*tree, drawn_faces(16, 900, 4, 11)), 2);
}

TEST(Intervals, HoldChildrenWhoAreFewOrWereNeverSeen) {
  cv::RNG random(1);
  const auto answer_for = [&](float age) {  // As weak as the papers' methods.
    return static_cast<float>(15 + age / 2 + random.gaussian(5));
  };
  for (const int minors : {300, 0}) {
    std::vector<float> ages(5000);
    for (int i = 0; i < std::ssize(ages); ++i) {
      ages[i] = i < minors ? random.uniform(0.0F, 18.0F) : random.uniform(18.0F, 60.0F);
    }
    std::vector<float> answers(ages.size());
    std::ranges::transform(ages, answers.begin(), answer_for);
    const Calibration calibration = fit_calibration(answers, ages, false);
    for (const float age : {4.0F, 10.0F, 16.0F}) {
      int held = 0;
      for (int i = 0; i < 1000; ++i) held += calibration.read(answer_for(age)).low() <= age;
      EXPECT_GT(held, minors > 0 ? 850 : 650) << age << " with minors: " << minors;
    }
    EXPECT_GT(calibration.read(45).low(), 30) << "the old need not pay for it";
  }
}

TEST(Recipes, AMistakeIsNamed) {
  for (const auto& [changes, cause] : std::vector<std::pair<std::string, std::string>>{
           {"region.widht = 3", "'region.widht' is not a setting"},
           {"region.width = 100000", "'region.width' must be a whole number from 24 to 320"},
           {"features = [{kind = 'sift'}]", "'features.0.kind' must be one of lbp"},
           {"features = []", "[[features]]"},
           {"features = [{kind = 'bsif', sizes = 4}]", "must be odd"},
           {"features = [{kind = 'bsif', sizes = [3, 5], rows = 16, columns = 16}]",
            "more than 100000"},
           {"predictor.gamma = nan", "'predictor.gamma'"},
           {"predictor = {kind = 'dag', groups = [5, 4, 9]}", "rising"},
           {"blur = 5", "'blur' must be a table"},
           {"version = 2", "newer"},
           {"\n[region", "line 2"}}) {
    const std::string& text = changes;
    EXPECT_TRUE(
        testing::holds(testing::error_of([&] { Recipe::parse(kSmallRecipe, text); }), cause));
  }
}

TEST(Recipes, IdenticalOrBlankPhotosTrainWithoutAFault) {
  auto faces = drawn_faces(12);
  for (auto& face : faces) face.photo = 90;
  const auto estimator = trained(Recipe::parse(kSmallRecipe, "blur.groups = 5"), faces);
  const AgeReading reading = read(*estimator, faces[0]);
  EXPECT_GT(reading.high() - reading.low(), 40);
  faces.resize(kFewestFaces - 1);
  EXPECT_THROW(train(Recipe::parse(kSmallRecipe), faces), Error);
}

TEST(Recipes, PlentyOfFacesTrainOnAFewCentres) {
  const auto few = drawn_faces(500);
  std::vector<LabelledFace> faces;
  for (int copy = 0; copy < 20; ++copy) faces.insert(faces.end(), few.begin(), few.end());
  const Recipe recipe =
      Recipe::parse(kSmallRecipe, "predictor.centres = 60\ntraining.mirror = false");
  size_t steps = 0;
  const Watcher watcher{[&](const std::string&, size_t count) { steps = count; }};
  const Panel panel = train(recipe, faces, watcher).panel;
  EXPECT_EQ(steps, 3U);  // Components, the search and one fit.
  const auto model = AgeModel::from(ModelFile::from_bytes(recipe.model_bytes(panel)));
  EXPECT_LT(mean_error(*model->estimator(), drawn_faces(15, 1000)), 5);
}

TEST(Protocols, NothingFittedSeesTheTestFold) {
  const Recipe recipe = Recipe::parse(kSmallRecipe, "blur.groups = 5\nreduction.scale = 'z-score'");
  auto faces = drawn_faces(36);
  std::vector<int> fold_of(faces.size(), kNeverTested);
  for (size_t i = 0; i < faces.size(); i += 3) fold_of[i] = 0;
  const Outcome before = cross_validate(recipe, faces, fold_of, kSharp).front();
  faces[0].label.age = 99;
  for (size_t i = 3; i < faces.size(); i += 3) faces[i] = drawn_face(1, 500);
  EXPECT_EQ(cross_validate(recipe, faces, fold_of, kSharp).front().reading.quantiles,
            before.reading.quantiles);
}

TEST(Protocols, CompactedFeaturesGiveTheSameAnswers) {
  const Recipe recipe =
      Recipe::parse(kSmallRecipe, "predictor.cost = 10\nreduction.components = 0");
  const auto faces = drawn_faces(30);
  std::vector<int> fold_of = folds_for(Protocol::kPersonFolds, faces, 2);
  const auto compacted = cross_validate(recipe, faces, fold_of, kSharp);
  std::ranges::replace(fold_of, 1, kNeverTested);
  const auto whole = cross_validate(recipe, faces, fold_of, kSharp);
  ASSERT_EQ(whole.size(), 15U);
  for (size_t i = 0; i < whole.size(); ++i) EXPECT_NEAR(whole[i].answer, compacted[i].answer, 0.2);
}

TEST(Protocols, OnlyRandomFoldsSplitAPerson) {
  std::vector<LabelledFace> faces(60);
  for (size_t i = 0; i < faces.size(); ++i) faces[i].label.person = std::to_string(i % 12);
  const auto pairs = [&](Protocol protocol) {
    const std::vector<int> fold_of = folds_for(protocol, faces, 4);
    std::set<std::pair<size_t, int>> seen;
    for (size_t i = 0; i < faces.size(); ++i) seen.emplace(i % 12, fold_of[i]);
    return std::pair(static_cast<int>(seen.size()), std::ranges::max(fold_of) + 1);
  };
  EXPECT_EQ(pairs(Protocol::kPersonFolds), std::pair(12, 4));
  EXPECT_EQ(pairs(Protocol::kLeaveOnePersonOut), std::pair(12, 12));
  EXPECT_GT(pairs(Protocol::kRandomFolds).first, 24);
  EXPECT_THROW(folds_for(Protocol::kPersonFolds, faces, 13), Error);
}

TEST(ShippedModels, AreSmallAndReadAnyLandmarksSoundly) {
  cv::RNG random(1);
  LabelledFace face = drawn_face(30, 1);
  for (const char* name : kShipped) {
    SCOPED_TRACE(name);
    EXPECT_LT(file_size(locate_model(name)), 10'000'000U);
    EXPECT_NO_THROW(Recipe::load(name));
    const auto estimator = AgeModel::load(name)->estimator();
    for (const float spread : {0.0F, 1e-3F, 60.0F, 500.0F, 1e9F, NAN}) {
      for (cv::Point2f& point : face.found.landmarks) {
        point = cv::Point2f(random.uniform(-1.0F, 2.0F), random.uniform(-1.0F, 2.0F)) * spread;
      }
      const AgeReading reading = estimator->read(Luma::of(face.photo), face.found, Effort::kStill);
      EXPECT_TRUE(reading.low() >= 0 && std::ranges::is_sorted(reading.quantiles) &&
                  reading.high() <= kOldest)
          << spread;
    }
  }
}

TEST(ShippedModels, BeatGuessingOnRealFaces) {
  const auto path = testing::shared_data("appa/val.csv");
  if (!exists(path)) GTEST_SKIP() << "needs " << path;
  for (const char* name : {"mlbp-gabor-svr", "bsif-lbp", "ordinal-elm"}) {
    Labels labels = read_labels(path);
    labels.rows = sample_of(labels.rows, 60);
    const Errors errors = errors_of(test_model(name, labels, {}, kSharp));
    EXPECT_LT(errors.mae, 11) << name;
    EXPECT_GT(errors.coverage, 0.75) << name;
  }
}

TEST(StoredFormats, AnArrayOfAnotherSizeIsRefusedOrHarmless) {
  const ModelFile sound = read_model(testing::source_dir() / "tests/learn/recipe-1.agm", "age");
  const LabelledFace face = drawn_face(30, 1);
  int refused = 0;
  for (const auto& [name, array] : sound.arrays) {
    for (const cv::Size less : {cv::Size(1, 0), cv::Size(0, 1)}) {
      ModelFile damaged = sound;
      damaged.arrays[name] = array({{}, array.size() - less}).clone();
      try {
        EXPECT_LE(read(*AgeModel::from(damaged)->estimator(), face).high(), kOldest);
      } catch (const Error&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 40);
}

TEST(StoredFormats, TheFirstReleasesModelStillOpens) {
  const auto folder = testing::source_dir() / "tests/learn";
  EXPECT_LT(mean_error(*AgeModel::load(folder / "recipe-1.agm")->estimator(), drawn_faces(10, 100)),
            8);
}

class Refitting : public ::testing::TestWithParam<const char*> {};

TEST_P(Refitting, TeachesTheNetworkASitesFaces) {
  const std::string name = GetParam();
  ASSERT_TRUE(names_a_network(name));
  const auto faces = drawn_faces(80);
  const auto fresh = drawn_faces(20, 100);
  const std::vector<int> all = indices(faces.size());
  const Refitter refitter(Refitter::load(name), faces);
  const auto refitted = AgeModel::from(ModelFile::from_bytes(refitter.fit(all).model_bytes));
  EXPECT_LT(mean_error(*refitted->estimator(), fresh),
            0.8 * mean_error(*AgeModel::load(name)->estimator(), fresh));
  EXPECT_THROW(static_cast<void>(refitter.fit({all.data(), 10})), Error);
  EXPECT_THROW(Refitter::load("bsif-lbp"), Error);
}

TEST_P(Refitting, OnAdultsAloneStillHoldsMinors) {
  const auto path = testing::shared_data("appa/val.csv");
  if (!exists(path)) GTEST_SKIP() << "needs " << path;
  const auto aged = [&](float youngest, float oldest, size_t most) {
    Labels labels = read_labels(path);
    std::erase_if(labels.rows,
                  [&](const Label& row) { return row.age < youngest || row.age > oldest; });
    labels.rows.resize(std::min(most, labels.rows.size()));
    return load_faces(labels);
  };
  const auto adults = aged(25, 60, 150);
  const auto minors = aged(10, 17, 80);
  const auto passed_as_adults = [&](const AgeModel& model) {
    const auto estimator = model.estimator();
    return std::ranges::count_if(
        minors, [&](const auto& face) { return read(*estimator, face).low() >= kAdultAge; });
  };
  const Refitter refitter(Refitter::load(GetParam()), adults);
  const std::string bytes = refitter.fit(shuffled(adults.size())).model_bytes;
  EXPECT_LE(passed_as_adults(*AgeModel::from(ModelFile::from_bytes(bytes))),
            passed_as_adults(*AgeModel::load(GetParam())) + 6);
}

INSTANTIATE_TEST_SUITE_P(Networks, Refitting, ::testing::Values("default", "open"));

}  // namespace
}  // namespace agelens
