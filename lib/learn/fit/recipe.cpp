#include "learn/fit/recipe.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <sstream>

#include "base/error.hpp"
#include "learn/data/saved_text.hpp"
#include "model/model_file.hpp"
#include "model/store.hpp"
#include "recipe/recipe_model.hpp"

namespace agelens {
namespace {

nlohmann::json json_of(const std::string& toml) {
  try {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text << toml::json_formatter(toml::parse(toml));
    return nlohmann::json::parse(text.str());
  } catch (const toml::parse_error& error) {
    throw Error(fmt::format("line {}: {}", error.source().begin.line, error.description()));
  }
}

TrainingPlan training_plan(const Settings& recipe, const BlurPlan& blur) {
  const Settings settings = recipe.table("training");
  TrainingPlan plan{{},
                    settings.whole("folds", 5, 2, 20),
                    settings.whole("checked", 800, 1, static_cast<int>(kMaxLabelRows))};
  const bool mirror = settings.flag("mirror", true);
  const std::vector<float> usual =
      blur.aware ? std::vector(kSweep.begin(), kSweep.end()) : std::vector<float>(mirror ? 2 : 1);
  for (const float sigma : settings.numbers("sigmas", usual, 0, 16)) {
    plan.views.push_back({sigma, mirror && plan.views.size() % 2 == 1});
  }
  return plan;
}

}  // namespace

Recipe::Recipe(const Settings& recipe)
    : settings(recipe),
      describer(recipe, parts),
      reduction(ReductionPlan::of(recipe)),
      predictor(PredictorPlan::of(recipe)),
      blur(BlurPlan::of(recipe)),
      training(training_plan(recipe, blur)) {
  static_cast<void>(settings.resolved());
}

Recipe Recipe::parse(const std::string& toml, const std::string& changes) {
  nlohmann::json given = json_of(toml);
  const nlohmann::json patch = json_of(changes);
  for (const auto& [key, table] : patch.items()) {
    if (table.contains("kind")) given.erase(key);  // Another kind has other settings.
  }
  given.merge_patch(patch);
  const Settings settings(given);
  check_version(settings);
  return Recipe(settings);
}

Recipe Recipe::load(const std::string& recipe, const std::string& changes) {
  const std::filesystem::path path = locate_model(recipe, ".toml");
  const std::string toml = read_text(path, kMaxBytes);
  try {
    return parse(toml, changes);
  } catch (const Error& cause) {
    throw Error(fmt::format("recipe {}: {}", path.string(), cause.what()));
  }
}

std::string Recipe::model_bytes(const Panel& panel) const {
  ModelFile file{"age", {{"method", "recipe"}, {"recipe", settings.resolved()}}, parts.arrays()};
  panel.store(file);
  return file.to_bytes();
}

}  // namespace agelens
