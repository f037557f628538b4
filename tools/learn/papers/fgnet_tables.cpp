// The tables of the two papers that leave one person of FG-NET out, with its own 68 points.

#include <fmt/core.h>

#include <algorithm>

#include "common/table.hpp"
#include "learn/fit/fit_shape.hpp"
#include "learn/maths/algebra.hpp"
#include "learn/maths/kernel_solvers.hpp"
#include "learn/maths/sampling.hpp"
#include "papers/papers.hpp"
#include "photos.hpp"

namespace agelens::papers {
namespace {

// Parameters are fixed beforehand, and not tuned on FG-NET.
constexpr Tuning kRidgeTuning = {0.3F, 3};
constexpr Tuning kSvrTuning = {0.3F, 30};

std::string predictor(const char* kind, Tuning tuning) {
  return fmt::format(
      "predictor = {{kind = '{}', gamma = {}, cost = {}}}\ntraining = {{mirror = false, checked = "
      "1}}\n",
      kind, tuning.gamma, tuning.cost);
}

void add_lopo_row(Table& table, const std::string& name, const Recipe& recipe,
                  std::span<const LabelledFace> faces) {
  std::vector<Outcome> outcomes;
  const double took = seconds([&] {
    outcomes = cross_validate(recipe, faces, folds_for(Protocol::kLeaveOnePersonOut, faces, 0),
                              kSharp, progress_watcher());
  });
  const auto within = [&](float level) {
    return percent(share_of(outcomes, [&](const Outcome& each) {
      return std::abs(each.answer - each.truth) <= level;
    }));
  };
  table.add({name, years(errors_of(outcomes).mae_uncalibrated), within(5), within(10),
             fmt::format("{:.0f}", took)});
}

Table lopo_table() {
  return Table({"method", "error", "within 5", "within 10", "CPU seconds"});
}

void time_predictors(const Recipe& recipe, std::span<const LabelledFace> faces) {
  FeatureTable features(recipe.describer, faces, {{}});
  const auto rows = features.prepare(shuffled(faces.size()), std::array{View()});
  const Reducer reducer = fit_reducer(recipe.reduction, features.blocks(), features.features(rows));
  const Matrix inputs = reduce_rows(reducer, features.features(rows));
  std::vector<float> ages(rows.size());
  std::ranges::transform(rows, ages.begin(), [&](int row) { return features.age(row); });

  Table table({"predictor", "CPU ms"});
  const auto time = [&](const char* name, const auto& work) {
    double least = seconds(work);
    for (int again = 0; again < 2; ++again) least = std::min(least, seconds(work));
    table.add({name, fmt::format("{:.0f}", 1e3 * least)});
  };
  const Kernel kernel{Kernel::Kind::kRbf, kSvrTuning.gamma};
  time("ELM, every k from one factorisation",
       [&] { recipe.predictor.fit(inputs, ages, kRidgeTuning); });
  time("one SVR", [&] { fit_svr(inputs, ages, kernel, kSvrTuning.cost, 2, inputs.rows); });
  time("an SVM for each k", [&] {
    const SvmSolver solver(kernel_matrix(kernel, inputs, inputs));
    std::vector<float> sides(ages.size());
    for (int k = 0; k < cvRound(std::ranges::max(ages)); ++k) {
      std::ranges::transform(ages, sides.begin(), [&](float age) { return age > k ? 1 : -1; });
      static_cast<void>(solver.classify(sides, kRidgeTuning.cost, 0));
    }
  });
  print("One fit to all of FG-NET, on the same 300 components", table.text());
}

/// How near the fitted points come to FG-NET's, on people whom the shape model has not seen.
void shape_table(const std::vector<LabelledFace>& faces) {
  const Split split(folds_for(Protocol::kPersonFolds, faces, 5), 0);
  ShapeModel model = fit_shape_model(items_at(faces, split.learnt));
  Table table({"points", "error, in eye distances"});
  for (const char* name : {"fitted", "the mean shape"}) {
    double error = 0;
    for (const LabelledFace& face : items_at(faces, split.held)) {
      const Landmarks& five = face.found.landmarks;
      const Shape fitted = model.fit(Luma::of(face.photo), five);
      const Shape given = face.shape.value_or(Shape());
      for (int i = 0; i < kShapePoints; ++i) {
        error += cv::norm(fitted[i] - given[i]) / cv::norm(five[1] - five[0]);
      }
    }
    table.add({name, percent(error / kShapePoints / static_cast<double>(split.held.size()))});
    model.stages.clear();
  }
  print("The shape model on held-out people, from their true five landmarks", table.text());
}

}  // namespace

void bsif_tables(const PapersOptions& options) {
  const auto faces = load(options.fgnet, FaceSource::Kind::kPoints);
  Table table = lopo_table();
  for (const auto& [kind, tuning] : {std::pair{"ridge", kRidgeTuning}, {"svr", kSvrTuning}}) {
    const Recipe recipe = Recipe::load("bsif-lbp", predictor(kind, tuning) + R"(
      region = {kind = "points", width = 96, height = 96}
      reduction.components = 0)");
    add_lopo_row(table, std::string(kind) + ", BSIF", with_only(recipe, 0), faces);
    add_lopo_row(table, std::string(kind) + ", LBP", with_only(recipe, 1), faces);
    add_lopo_row(table, std::string(kind) + ", both", recipe, faces);
  }
  print("BSIF and LBP on FG-NET, leaving one person out", table.text());
}

void elm_tables(const PapersOptions& options) {
  const auto faces = load(options.fgnet, FaceSource::Kind::kPoints);
  const Recipe elm = Recipe::load("ordinal-elm", predictor("ordinal-elm", kRidgeTuning));
  Table table = lopo_table();
  add_lopo_row(table, "ordinal ELM", elm, faces);
  add_lopo_row(table, "SVR", Recipe::load("ordinal-elm", predictor("svr", kSvrTuning)), faces);
  print("AAM, LBP and BIF on FG-NET, leaving one person out", table.text());
  time_predictors(elm, faces);
  shape_table(faces);
}

}  // namespace agelens::papers
