#include "learn/gallery.hpp"

#include <fmt/core.h>

#include <opencv2/core.hpp>
#include <set>

#include "base/error.hpp"
#include "learn/algebra.hpp"
#include "learn/fit_calibration.hpp"
#include "learn/fit_reducer.hpp"
#include "model/model_file.hpp"
#include "model/store.hpp"

namespace agelens {
namespace {

constexpr int kFolds = 5;
constexpr int kComponentRows = 4000;
constexpr int kMostChecked = 400;  // In each fold.
constexpr float kFaceMargin = 1.2F;

/// The paper's preparation: a median filter, the head cropped and resized, brightness levelled.
constexpr const char* kRecipe = R"({
  "region": {"kind": "eyes", "beside": 0.7, "above": 1.2, "below": 1.7, "width": 40, "height": 48,
             "median": true},
  "features": [{"kind": "pixels"}]})";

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

struct Projected {
  Matrix weights;
  float residual;  ///< The distance from face space.
};

Projected project(const Reducer& eigenfaces, const Matrix& metric, const Matrix& pixels) {
  Matrix normal = pixels.clone();
  eigenfaces.normalise(normal[0]);
  const Matrix weights = Matrix(eigenfaces.apply(pixels[0]), true).t();
  return {dot_products(weights, metric),
          static_cast<float>(std::sqrt(std::max(0.0, normal.dot(normal) - weights.dot(weights))))};
}

/// The index of the nearest row that is allowed, or -1, and its distance.
template <class Allowed>
std::pair<int, float> nearest(const Matrix& classes, const Matrix& weights,
                              const Allowed& allowed) {
  std::pair best(-1, 0.0F);
  for (int i = 0; i < classes.rows; ++i) {
    if (!allowed(i)) continue;
    const float distance = std::sqrt(cv::normL2Sqr(classes[i], weights[0], classes.cols));
    if (best.first < 0 || distance < best.second) best = {i, distance};
  }
  return best;
}

struct FaceSpace {
  Reducer eigenfaces;
  Matrix metric;
  Matrix classes;
  std::vector<int> photos;  ///< Of each person.
};

FaceSpace fit_space(const Matrix& pixels, const std::vector<int>& people,
                    const std::vector<int>& rows, const GallerySettings& settings) {
  const std::array blocks = {cv::Range(0, pixels.cols)};
  const auto few = items_at(rows, shuffled(static_cast<int>(rows.size()), kComponentRows));
  FaceSpace space{fit_reducer({.components = settings.components, .blocks = {{}}}, blocks,
                              rows_at(pixels, few))};
  const Matrix weights = reduce_rows(space.eigenfaces, rows_at(pixels, rows));
  space.photos.resize(std::ranges::max(people) + 1);
  space.classes = Matrix::zeros(static_cast<int>(space.photos.size()), weights.cols);
  for (int i = 0; i < weights.rows; ++i) {
    const int person = people[rows[i]];
    space.classes.row(person) +=
        (weights.row(i) - space.classes.row(person)) / ++space.photos[person];
  }
  space.metric = Matrix::eye(weights.cols, weights.cols);
  if (settings.euclidean) return space;

  const Matrix within = weights - rows_at(space.classes, items_at(people, rows));
  const Matrix scatter = product(within.t(), within);
  // Half the mean variance is added, since a few photos cannot show every way in which faces vary.
  const auto ridge = static_cast<float>(cv::mean(scatter.diag())[0] / 2 + 1e-4);
  space.metric = inverse_of_lower(cholesky(scatter, ridge));
  space.metric *= std::sqrt(weights.rows) / (cv::norm(dot_products(weights, space.metric)) + 1e-9);
  space.classes = dot_products(space.classes, space.metric);
  return space;
}

/// The thresholds for a known face and for a face. Each fold holds out whole people, who are then
/// strangers to the eigenfaces too.
std::array<float, 2> fit_thresholds(const Matrix& pixels, const std::vector<int>& people,
                                    const GallerySettings& settings) {
  std::vector<float> strangers;
  float farthest = 0;
  for (int fold = 0; fold < std::min(kFolds, std::ranges::max(people) + 1); ++fold) {
    std::vector<int> learnt;
    std::vector<int> held;
    for (int i = 0; i < pixels.rows; ++i) (people[i] % kFolds == fold ? held : learnt).push_back(i);
    const FaceSpace space = fit_space(pixels, people, learnt, settings);
    for (const int row : items_at(held, shuffled(static_cast<int>(held.size()), kMostChecked))) {
      const auto [weights, residual] = project(space.eigenfaces, space.metric, pixels.row(row));
      farthest = std::max(farthest, residual);
      strangers.push_back(
          nearest(space.classes, weights, [&](int i) { return space.photos[i] > 0; }).second);
    }
  }
  std::ranges::sort(strangers);
  return {std::max(0.0F, quantile_of(strangers, settings.strangers)), kFaceMargin * farthest};
}

}  // namespace

ModelFile Gallery::enrol(std::span<const LabelledFace> faces, const GallerySettings& settings) {
  const std::vector<int> people = number_people(faces);
  if (std::ssize(faces) < kFewestPhotos || std::ranges::max(people) < 2) {
    throw Error(fmt::format("a gallery needs {} photos of 3 people at least", kFewestPhotos));
  }
  const ModelFile model = read_model(locate_model(settings.model), "age");
  const auto ages = group_model(model);
  const Settings recipe(nlohmann::json::parse(kRecipe));
  const Describer describer = describer_for(recipe);

  std::vector<std::string> names(std::ranges::max(people) + 1);
  std::vector<std::set<float>> groups(names.size());
  Matrix pixels(static_cast<int>(faces.size()), describer.size());
  for (int i = 0; i < pixels.rows; ++i) {
    describer.describe(faces[i].view(), pixels[i]);
    names[people[i]] = faces[i].label.person;
    groups[people[i]].insert(age_group(*ages, faces[i].view()));
  }
  const FaceSpace space = fit_space(pixels, people, shuffled(pixels.rows), settings);
  const auto [known, face] = fit_thresholds(pixels, people, settings);

  ModelFile file{"gallery",
                 {{"recipe", recipe.resolved()},
                  {"names", names},
                  {"groups", groups},
                  {"known", known},
                  {"face", face}}};
  space.eigenfaces.store(file.arrays, "eigenfaces/");
  file.arrays["metric"] = space.metric;
  file.arrays["classes"] = space.classes;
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
      eigenfaces_(Reducer::from({file, "eigenfaces/"}, describer_.size())),
      names_(file.info.at("names").get<std::vector<std::string>>()),
      groups_(file.info.at("groups").get<std::vector<std::vector<float>>>()),
      metric_(file.array("metric", CV_32F, eigenfaces_.size(), eigenfaces_.size())),
      classes_(file.array("classes", CV_32F, static_cast<int>(names_.size()), eigenfaces_.size())),
      known_(file.info.at("known")),
      face_(file.info.at("face")) {
  if (groups_.size() != names_.size()) throw Error("its age groups do not fit its people");
  const cv::Mat& model = file.array("age-model", CV_8U, 1);
  ages_ = group_model(ModelFile::from_bytes({model.ptr<char>(), model.total()}));
}

Recognition Gallery::recognise(const FaceView& face, Search search) const {
  Matrix pixels(1, describer_.size());
  describer_.describe(face, pixels[0]);
  const Projected seen = project(eigenfaces_, metric_, pixels);
  Recognition result{.group_age = age_group(*ages_, face)};
  auto match = nearest(classes_, seen.weights, [&](int i) {
    return search == Search::kAll || std::ranges::count(groups_[i], result.group_age) > 0;
  });
  const auto close = [&] { return match.first >= 0 && match.second <= known_; };
  if (search == Search::kGroupFirst && !close()) {
    match = nearest(classes_, seen.weights, [](int) { return true; });
  }
  if (match.first >= 0) result.nearest = names_[match.first];
  result.distance = match.second;
  // A blank picture has no contrast to level, and would lie near the mean face.
  const bool blank = pixels.dot(pixels) < 0.25 * pixels.cols;
  result.verdict = blank || seen.residual > face_ ? Recognition::Verdict::kNotAFace
                   : close()                      ? Recognition::Verdict::kKnown
                                                  : Recognition::Verdict::kUnknown;
  return result;
}

}  // namespace agelens
