#include "learn/measure/evaluate.hpp"

#include <omp.h>

#include <algorithm>

#include "model/model_file.hpp"
#include "model/store.hpp"
#include "recipe/recipe_model.hpp"

namespace agelens {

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
  const int folds = fold_of.empty() ? 0 : std::ranges::max(fold_of) + 1;
  if (folds > 1 && recipe.reduction.scale == ReductionPlan::Scale::kNone) table.compact();

  std::vector<Outcome> outcomes;
  if (folds > 1) watcher.begin("Folds", folds);
  for (int fold = 0; fold < folds; ++fold) {
    const Split split(fold_of, fold);
    const std::vector<int>& held = split.held;
    const Panel panel = train(recipe, table, split.learnt, folds > 1 ? Watcher() : watcher).panel;
    const std::vector<int> rows = table.prepare(held, tested);
    const size_t first = outcomes.size();
    outcomes.resize(first + rows.size());
    parallel_for(rows.size(), [&](int i) {
      const float power = table.power(rows[i]);
      const auto asked = panel.ask(table.features({&rows[i], 1})[0], power);
      const float answer = fuse(recipe.blur.fusion, asked);
      outcomes[first + i] = {.face = held[i / tested.size()],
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

std::vector<Outcome> test_model(const std::string& model, Labels& labels, const FaceSource& source,
                                std::span<const float> sigmas, const Watcher& watcher) {
  const auto ages = AgeModel::load(model);
  const auto* recipe = dynamic_cast<const RecipeModel*>(ages.get());
  const FocusModel focus =
      recipe != nullptr && recipe->panel().blur.aware ? recipe->panel().focus : *FocusModel::load();
  std::vector<std::unique_ptr<AgeEstimator>> estimators(omp_get_max_threads());
  for (auto& estimator : estimators) estimator = ages->estimator();

  std::vector<Outcome> outcomes(labels.rows.size() * sigmas.size());
  for_each_face(labels, source, watcher, [&](int row, const LabelledFace& whole) {
    const LabelledFace small = sigmas.size() > 1 || sigmas[0] > 0 ? whole.trimmed() : whole;
    for (size_t i = 0; i < sigmas.size(); ++i) {
      const LabelledFace& face = sigmas[i] > 0 ? small : whole;
      const cv::Mat photo = blurred_photo(face.photo, face.found.landmarks, sigmas[i]);
      const FaceView view{Luma::of(photo), face.found.landmarks, face.shape};
      const float power = focus_power(view.frame, view.landmarks);
      Outcome& outcome = outcomes[row * sigmas.size() + i];
      outcome = {.face = row, .truth = face.label.age, .sigma = sigmas[i]};
      outcome.blur = focus.judge(power).group;
      if (recipe != nullptr) {
        outcome.answer = recipe->answer(view, power, Effort::kStill);
        outcome.reading = recipe->panel().read(outcome.answer, power);
      } else {
        outcome.reading =
            estimators[omp_get_thread_num()]->read(view.frame, face.found, Effort::kStill);
        outcome.answer = outcome.reading.years();
      }
      outcome.asked = {outcome.answer, outcome.answer};
    }
  });
  std::erase_if(outcomes, [](const Outcome& outcome) { return outcome.face < 0; });
  return outcomes;
}

std::vector<float> age_groups_of(const std::string& model) {
  return read_model(locate_model(model), "age")
      .info.value("/recipe/predictor/groups"_json_pointer, std::vector<float>());
}

}  // namespace agelens
