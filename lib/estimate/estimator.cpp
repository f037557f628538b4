#include "estimate/estimator.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "estimate/network_model.hpp"
#include "model/model_file.hpp"
#include "model/store.hpp"
#include "recipe/recipe_model.hpp"

namespace agelens {

std::shared_ptr<const AgeModel> AgeModel::from(const ModelFile& file) {
  const std::string method = file.info.at("method");
  if (method == "network") return std::make_shared<NetworkModel>(file);
  if (method == "recipe") return std::make_shared<RecipeModel>(file);
  throw Error(fmt::format("its method '{}' is unknown", method));
}

std::shared_ptr<const AgeModel> AgeModel::load(const std::string& model) {
  return shared_model<AgeModel>(locate_model(model), "age", from);
}

}  // namespace agelens
