#include <fmt/core.h>

#include <set>

#include "agelens/commands.hpp"
#include "base/error.hpp"
#include "learn/fit/refit.hpp"
#include "learn/measure/evaluate.hpp"
#include "photos.hpp"
#include "plots.hpp"

namespace agelens {
namespace {

struct Run {
  std::vector<Outcome> outcomes;
  std::vector<float> edges;
  size_t skipped = 0;
  int status = kDone;
};

Run run_model(const EvalOptions& options, std::span<const float> sigmas) {
  Labels labels = read_labels(options.photos.labels);
  Run run{
      test_model(options.model, labels, face_source(options.photos), sigmas, progress_watcher()),
      age_groups_of(options.model)};
  run.skipped = labels.skipped.size();
  run.status = report_skipped(labels);
  return run;
}

/// Adds the test photos to `faces`, and returns the one fold that they make.
std::vector<int> add_test_set(const EvalOptions& options, std::vector<LabelledFace>& faces,
                              Run& run) {
  std::set<std::filesystem::path> learnt;
  for (const LabelledFace& face : faces) learnt.insert(canonical(face.label.file));
  std::vector<int> fold_of(faces.size(), kNeverTested);
  PhotoOptions test = options.photos;
  test.labels = options.test;
  for (LabelledFace& face : load_photos(test, Needed::kAge, run.status, &run.skipped)) {
    if (learnt.contains(canonical(face.label.file))) {
      throw Error(face.label.file.string() + " is among both the training and the test photos");
    }
    faces.push_back(std::move(face));
    fold_of.push_back(0);
  }
  return fold_of;
}

Run run_recipe(const EvalOptions& options, std::span<const float> sigmas) {
  std::optional<Recipe> recipe;
  std::shared_ptr<const ModelFile> network;
  if (names_a_network(options.recipe)) {
    network = Refitter::load(options.recipe);
  } else {
    recipe = Recipe::load(options.recipe);
  }
  Run run;
  auto faces = load_photos(options.photos, Needed::kAge, run.status, &run.skipped);
  const Protocol protocol = options.protocol == "k-fold"            ? Protocol::kRandomFolds
                            : options.protocol == "person-disjoint" ? Protocol::kPersonFolds
                                                                    : Protocol::kLeaveOnePersonOut;
  const std::vector<int> fold_of = options.test.empty() ? folds_for(protocol, faces, options.folds)
                                                        : add_test_set(options, faces, run);
  const Watcher watcher = progress_watcher();
  if (recipe) {
    run.edges = recipe->predictor.edges;
    run.outcomes = cross_validate(*recipe, faces, fold_of, sigmas, watcher);
  } else {
    run.outcomes = cross_validate(network, faces, fold_of, sigmas, watcher);
  }
  return run;
}

}  // namespace

int run_eval(const EvalOptions& options) {
  if (!options.plots.empty()) std::filesystem::create_directories(options.plots);
  const std::span sigmas(kSweep.begin(), options.blur_sweep ? kSweep.size() : 1);
  const Run run = options.recipe.empty() ? run_model(options, sigmas) : run_recipe(options, sigmas);
  if (run.outcomes.empty()) throw Error("no face was found to measure on");
  Summary summary = Summary::of(run.outcomes, run.edges);
  summary.skipped = run.skipped;
  fmt::print("{}", options.json ? summary.json() : summary.text());
  if (!options.plots.empty()) write_plots(summary, options.plots);
  return run.status;
}

}  // namespace agelens
