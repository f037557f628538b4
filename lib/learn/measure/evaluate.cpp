#include "learn/measure/evaluate.hpp"

#include <omp.h>

#include <algorithm>

#include "learn/fit/refit.hpp"
#include "learn/parallel.hpp"
#include "model/model_file.hpp"
#include "model/store.hpp"
#include "recipe/recipe_model.hpp"

namespace agelens {
namespace {

int count_folds(std::span<const int> fold_of) {
  return fold_of.empty() ? 0 : std::ranges::max(fold_of) + 1;
}

/// Reads faces with a trained model as `agelens estimate` would, on any of OpenMP's threads.
class Reader {
 public:
  explicit Reader(std::shared_ptr<const AgeModel> model)
      : model_(std::move(model)),
        recipe_(dynamic_cast<const RecipeModel*>(model_.get())),
        focus_(recipe_ != nullptr && recipe_->panel().blur.aware ? recipe_->panel().focus
                                                                 : *FocusModel::load()),
        estimators_(omp_get_max_threads()) {
    for (auto& estimator : estimators_) estimator = model_->estimator();
  }

  Outcome read(int number, const LabelledFace& face, float sigma) {
    const cv::Mat photo = blurred_photo(face.photo, face.found.landmarks, sigma);
    const FaceView view{Luma::of(photo), face.found.landmarks, face.shape};
    const float power = focus_power(view.frame, view.landmarks);
    Outcome outcome{
        .face = number, .truth = face.label.age, .sigma = sigma, .blur = focus_.judge(power).group};
    if (recipe_ != nullptr) {
      outcome.answer = recipe_->answer(view, power, Effort::kStill);
      outcome.reading = recipe_->panel().read(outcome.answer, power);
    } else {
      outcome.reading =
          estimators_[omp_get_thread_num()]->read(view.frame, face.found, Effort::kStill);
      outcome.answer = outcome.reading.years();
    }
    outcome.asked = {outcome.answer, outcome.answer};
    return outcome;
  }

 private:
  std::shared_ptr<const AgeModel> model_;
  const RecipeModel* recipe_;  ///< Null for a network.
  FocusModel focus_;
  std::vector<std::unique_ptr<AgeEstimator>> estimators_;
};

}  // namespace

std::vector<Outcome> cross_validate(const Recipe& recipe, std::span<const LabelledFace> faces,
                                    std::span<const int> fold_of, std::span<const float> sigmas,
                                    const Watcher& watcher) {
  std::vector<View> tested;
  std::vector<View> all = recipe.training.views;
  for (const float sigma : sigmas) {
    tested.push_back({sigma});
    if (std::ranges::count(all, tested.back()) == 0) all.push_back(tested.back());
  }
  FeatureTable table(recipe.describer, faces, all);
  const int folds = count_folds(fold_of);
  if (folds > 1 && recipe.reduction.scale == ReductionPlan::Scale::kNone) table.compact();

  std::vector<Outcome> outcomes;
  if (folds > 1) watcher.begin("Folds", folds);
  for (int fold = 0; fold < folds; ++fold) {
    const Split split(fold_of, fold);
    const Panel panel = train(recipe, table, split.learnt, folds > 1 ? Watcher() : watcher).panel;
    const std::vector<int> rows = table.prepare(split.held, tested);
    const size_t first = outcomes.size();
    outcomes.resize(first + rows.size());
    parallel_for(rows.size(), [&](int i) {
      const float power = table.power(rows[i]);
      const auto asked = panel.ask(table.features({&rows[i], 1})[0], power);
      const float answer = fuse(recipe.blur.fusion, asked);
      outcomes[first + i] = {.face = split.held[i / tested.size()],
                             .truth = table.age(rows[i]),
                             .sigma = sigmas[i % tested.size()],
                             .reading = panel.read(answer, power),
                             .answer = answer,
                             .asked = asked};
      if (recipe.blur.aware) outcomes[first + i].blur = panel.focus.judge(power).group;
    });
    if (folds > 1) watcher.step();
  }
  return outcomes;
}

std::vector<Outcome> cross_validate(const std::shared_ptr<const ModelFile>& network,
                                    std::span<const LabelledFace> faces,
                                    std::span<const int> fold_of, std::span<const float> sigmas,
                                    const Watcher& watcher) {
  const Refitter refitter(network, faces, watcher);
  const int folds = count_folds(fold_of);
  std::vector<Outcome> outcomes;
  watcher.begin("Folds", folds);
  for (int fold = 0; fold < folds; ++fold) {
    const Split split(fold_of, fold);
    Reader reader(AgeModel::from(ModelFile::from_bytes(refitter.fit(split.learnt).model_bytes)));
    for (const int face : split.held) {
      for (const float sigma : sigmas) outcomes.push_back(reader.read(face, faces[face], sigma));
    }
    watcher.step();
  }
  return outcomes;
}

std::vector<Outcome> test_model(const std::string& model, Labels& labels, const FaceSource& source,
                                std::span<const float> sigmas, const Watcher& watcher) {
  Reader reader(AgeModel::load(model));
  std::vector<Outcome> outcomes(labels.rows.size() * sigmas.size());
  for_each_face(labels, source, watcher, [&](int row, const LabelledFace& whole) {
    const LabelledFace small = std::ranges::max(sigmas) > 0 ? whole.trimmed() : whole;
    for (size_t i = 0; i < sigmas.size(); ++i) {
      outcomes[row * sigmas.size() + i] =
          reader.read(row, sigmas[i] > 0 ? small : whole, sigmas[i]);
    }
  });
  std::erase_if(outcomes, [](const Outcome& outcome) { return outcome.face < 0; });
  return outcomes;
}

std::vector<float> age_groups_of(const std::string& model) {
  const nlohmann::json info = read_model(locate_model(model), "age").info;
  if (!info.contains("recipe")) return {};
  return PredictorPlan::of(Settings(info["recipe"])).edges;
}

}  // namespace agelens
