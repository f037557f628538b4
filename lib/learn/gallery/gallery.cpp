#include "learn/gallery/gallery.hpp"

#include <fmt/core.h>

#include <opencv2/core.hpp>
#include <set>

#include "base/error.hpp"
#include "learn/data/folds.hpp"
#include "learn/maths/algebra.hpp"
#include "learn/maths/sampling.hpp"
#include "model/model_file.hpp"
#include "model/store.hpp"

namespace agelens {
namespace {

constexpr int kFewestFolds = 5;
constexpr int kRowsInAllFolds = 20'000;  // Bounds the time that a large gallery takes.
constexpr int kMostChecked = 400;        // In each fold.
constexpr float kFaceMargin = 1.2F;

/// The paper's preparation: a median filter, the head cropped and resized, brightness levelled.
constexpr const char* kRecipe = R"({
  "region": {"kind": "eyes", "beside": 0.5, "above": 1.3, "below": 1.5, "width": 54, "height": 75,
             "median": true},
  "features": [{"kind": "pixels"}]})";
/// What we add to its pixels, which alone are easily misled by light and pose.
constexpr const char* kTexture = R"({"kind": "lbp", "columns": 5, "rows": 7})";

Describer describer_for(const Settings& recipe) {
  check_version(recipe);
  Parts none{ModelFile()};
  return {recipe, none};
}

std::shared_ptr<const RecipeModel> group_model(const ModelFile& file) {
  auto model = std::dynamic_pointer_cast<const RecipeModel>(AgeModel::from(file));
  if (!model || !model->panel().classifies()) throw Error("the model gives no age groups");
  return model;
}

float age_group(const RecipeModel& model, const FaceView& face) {
  return model.answer(face, focus_power(face.frame, face.landmarks), Effort::kFrame);
}

/// The thresholds for a known face and for a face. Each fold holds out whole people, who are then
/// strangers to the eigenfaces too. Where time allows it holds out just one, since a gallery that
/// lacks a fifth of its people gives a stricter threshold than the whole one needs.
std::array<float, 2> fit_thresholds(const Matrix& features, std::span<const cv::Range> blocks,
                                    const std::vector<int>& people,
                                    const GallerySettings& settings) {
  const int folds = std::min(std::max(kFewestFolds, kRowsInAllFolds / features.rows),
                             std::ranges::max(people) + 1);
  const std::vector<int> fold_of = deal_folds(people, folds);
  std::vector<float> strangers;
  float farthest = 0;
  for (int fold = 0; fold < folds; ++fold) {
    const auto [learnt, held] = Split(fold_of, fold);
    const FaceSpace space =
        FaceSpace::fit(rows_at(features, learnt), blocks, items_at(people, learnt), settings.plain);
    for (const int row : sample_of(held, kMostChecked)) {
      const FaceSpace::Point point = space.project(features[row]);
      farthest = std::max(farthest, point.residual);
      strangers.push_back(space.nearest(point).distance);
    }
  }
  std::ranges::sort(strangers);
  // The whole gallery has more people for a stranger to resemble than a fold has.
  const float level = settings.strangers * (1 - 1.0F / static_cast<float>(folds));
  return {std::max(0.0F, quantile_of(strangers, level)), kFaceMargin * farthest};
}

}  // namespace

ModelFile Gallery::enrol(std::span<const LabelledFace> faces, const GallerySettings& settings) {
  const std::vector<int> people = number_people(faces);
  if (std::ssize(faces) < kFewestPhotos || std::ranges::max(people) < 2) {
    throw Error(fmt::format("a gallery needs {} faces of 3 people at least, and has {} of {}",
                            kFewestPhotos, faces.size(),
                            std::set(people.begin(), people.end()).size()));
  }
  const ModelFile model = read_model(locate_model(settings.model), "age");
  const auto ages = group_model(model);
  nlohmann::json parts = nlohmann::json::parse(kRecipe);
  if (!settings.plain) parts["features"].push_back(nlohmann::json::parse(kTexture));
  const Settings recipe(parts);
  const Describer describer = describer_for(recipe);

  std::vector<std::string> names(std::ranges::max(people) + 1);
  std::vector<std::set<float>> groups(names.size());
  Matrix features(static_cast<int>(faces.size()), describer.size());
  for (int i = 0; i < features.rows; ++i) {
    describer.describe(faces[i].view(), features[i]);
    names[people[i]] = faces[i].label.person;
    groups[people[i]].insert(age_group(*ages, faces[i].view()));
  }
  const auto [known, face] = fit_thresholds(features, describer.blocks(), people, settings);

  ModelFile file{"gallery",
                 {{"recipe", recipe.resolved()},
                  {"names", names},
                  {"groups", groups},
                  {"known", known},
                  {"face", face}}};
  FaceSpace::fit(features, describer.blocks(), people, settings.plain).store(file);
  std::string bytes = model.to_bytes();
  file.arrays["age-model"] =
      cv::Mat(1, static_cast<int>(bytes.size()), CV_8U, bytes.data()).clone();
  return file;
}

std::shared_ptr<const Gallery> Gallery::load(const std::filesystem::path& path) {
  return shared_model<Gallery>(
      path, "gallery", [](const ModelFile& file) { return std::make_shared<Gallery>(file); });
}

Gallery::Gallery(const ModelFile& file)
    : describer_(describer_for(Settings(file.info.at("recipe")))),
      names_(file.info.at("names").get<std::vector<std::string>>()),
      groups_(file.info.at("groups").get<std::vector<std::vector<float>>>()),
      space_(FaceSpace::from(file, describer_.size(), static_cast<int>(names_.size()))),
      known_(file.info.at("known")),
      face_(file.info.at("face")) {
  if (groups_.size() != names_.size()) throw Error("its age groups do not fit its people");
  const cv::Mat& model = file.array("age-model", CV_8U, 1);
  ages_ = group_model(ModelFile::from_bytes({model.ptr<char>(), model.total()}));
}

Recognition Gallery::recognise(const FaceView& face, Search search) const {
  Matrix features(1, describer_.size());
  describer_.describe(face, features[0]);
  const FaceSpace::Point seen = space_.project(features[0]);
  Recognition result{.group_age = age_group(*ages_, face)};
  FaceSpace::Match match = space_.nearest(seen, [&](int person) {
    return search == Search::kAll || std::ranges::count(groups_[person], result.group_age) > 0;
  });
  const auto close = [&] { return match.person >= 0 && match.distance <= known_; };
  if (search == Search::kGroupFirst && !close()) match = space_.nearest(seen);
  if (match.person >= 0) result.nearest = names_[match.person];
  result.distance = match.distance;
  // A blank picture has no contrast to level, and would lie near the mean face.
  const Matrix pixels = features.colRange(describer_.blocks().front());
  const bool blank = pixels.dot(pixels) < 0.25 * pixels.cols;
  result.verdict = blank || seen.residual > face_ ? Recognition::Verdict::kNotAFace
                   : close()                      ? Recognition::Verdict::kKnown
                                                  : Recognition::Verdict::kUnknown;
  return result;
}

}  // namespace agelens
