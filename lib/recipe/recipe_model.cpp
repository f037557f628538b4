#include "recipe/recipe_model.hpp"

#include "model/model_file.hpp"

namespace agelens {
namespace {

class RecipeEstimator : public AgeEstimator {
 public:
  explicit RecipeEstimator(std::shared_ptr<const RecipeModel> model) : model_(std::move(model)) {}

  AgeReading read(const Luma& frame, const Detection& face, Effort effort) override {
    const Panel& panel = model_->panel();
    const float power = panel.blur.aware ? focus_power(frame, face.landmarks) : 0;
    return panel.read(model_->answer({frame, face.landmarks}, power, effort), power);
  }

 private:
  std::shared_ptr<const RecipeModel> model_;
};

Settings recipe_in(const ModelFile& file) {
  Settings recipe(file.info.at("recipe"));
  check_version(recipe);
  return recipe;
}

}  // namespace

void check_version(const Settings& recipe) {
  if (recipe.whole("version", 1, 1, 1'000'000) > kRecipeVersion) {
    recipe.refuse("version", "is newer than this agelens reads; upgrade it");
  }
}

RecipeModel::RecipeModel(const ModelFile& file) : RecipeModel(file, recipe_in(file), Parts(file)) {}

RecipeModel::RecipeModel(const ModelFile& file, const Settings& recipe, Parts parts)
    : describer_(recipe, parts),
      panel_(Panel::from(file, BlurPlan::of(recipe), describer_.size())) {}

std::unique_ptr<AgeEstimator> RecipeModel::estimator() const {
  return std::make_unique<RecipeEstimator>(
      std::static_pointer_cast<const RecipeModel>(shared_from_this()));
}

float RecipeModel::answer(FaceView face, float power, Effort effort) const {
  describer_.complete(face);
  std::vector<float> features(describer_.size());
  // The mean of two age groups would be neither.
  const int looks = effort == Effort::kStill && !panel_.classifies() ? 2 : 1;
  float sum = 0;
  for (int look = 0; look < looks; ++look) {
    face.mirrored = look == 1 || effort == Effort::kMirroredFrame;
    describer_.describe(face, features.data());
    sum += fuse(panel_.blur.fusion, panel_.ask(features.data(), power));
  }
  return sum / static_cast<float>(looks);
}

}  // namespace agelens
