#include "recipe/panel.hpp"

#include "model/model_file.hpp"

namespace agelens {

float fuse(Fusion fusion, std::array<float, 2> ages) {
  if (fusion == Fusion::kSum) return (ages[0] + ages[1]) / 2;
  return fusion == Fusion::kMin ? std::min(ages[0], ages[1]) : std::max(ages[0], ages[1]);
}

BlurPlan BlurPlan::of(const Settings& recipe) {
  const Settings blur = recipe.table("blur");
  const int groups = blur.whole("groups", 1, 1, 5);
  if (groups != 1 && groups != 5) blur.refuse("groups", "must be 1 or 5");
  return {groups == 5, static_cast<Fusion>(blur.choice("fusion", {"sum", "min", "max"}))};
}

std::array<int, 2> Panel::experts_for(float power) const {
  const int group = blur.aware ? static_cast<int>(focus.judge(power).group) : 0;
  return {group / 2, (group + 1) / 2};
}

std::array<float, 2> Panel::ask(const float* features, float power) const {
  const auto answer = [&](const Expert& expert) {
    return expert.predictor.predict(expert.reducer.apply(features).data());
  };
  const auto [softer, sharper] = experts_for(power);
  const float first = answer(experts[softer]);
  return {first, sharper == softer ? first : answer(experts[sharper])};
}

AgeReading Panel::read(float answer, float power) const {
  return calibrations[calibration_for(experts_for(power))].read(answer);
}

void Panel::store(ModelFile& file) const {
  if (blur.aware) focus.store(file);
  for (size_t i = 0; i < experts.size(); ++i) {
    const std::string prefix = "expert" + std::to_string(i) + "/";
    experts[i].reducer.store(file.arrays, prefix);
    experts[i].predictor.store(file.arrays, prefix);
    file.arrays[prefix + "knots"] = calibrations[i].knots;
  }
}

Panel Panel::from(const ModelFile& file, const BlurPlan& blur, int features) {
  Panel panel{blur, blur.aware ? FocusModel::from(file) : FocusModel()};
  for (int i = 0; i < blur.experts(); ++i) {
    const Stored stored{file, "expert" + std::to_string(i) + "/"};
    const Reducer reducer = Reducer::from(stored, features);
    panel.experts.push_back({reducer, Predictor::from(stored, reducer.size())});
    panel.calibrations.push_back(Calibration::from(stored));
  }
  return panel;
}

}  // namespace agelens
