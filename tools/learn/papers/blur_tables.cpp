// The main paper's tables, with APPA-REAL train to learn from and val to test on.

#include <algorithm>

#include "align/five_point.hpp"
#include "common/table.hpp"
#include "papers/papers.hpp"
#include "photos.hpp"
#include "summary.hpp"

namespace agelens::papers {
namespace {

void add_errors(Table& table, const std::string& name, const std::vector<Outcome>& outcomes) {
  std::vector<std::string> cells = {name};
  for (const auto& [least, most] : {std::pair{0, 0}, {0, 1}, {2, 2}, {3, 5}, {0, 5}, {1, 5}}) {
    const cv::Range sigmas(least, most);
    cells.push_back(years(errors_of(outcomes, [&](const Outcome& each) {
                            return each.sigma >= sigmas.start && each.sigma <= sigmas.end;
                          }).mae_uncalibrated));
  }
  table.add(cells);
}

void error_table(std::span<const LabelledFace> faces, std::span<const int> fold_of) {
  Table table({"method", "sigma 0", "0-1", "2", "3-5", "0-5", "1-5"});
  const auto run = [&](const Recipe& recipe) {
    return cross_validate(recipe, faces, fold_of, kSweep, progress_watcher());
  };
  const Recipe naive = Recipe::load("mlbp-gabor-svr", "blur.groups = 1\ntraining.sigmas = [0, 0]");
  add_errors(table, "naive, MLBP", run(with_only(naive, 0)));
  add_errors(table, "naive, Gabor", run(with_only(naive, 1)));
  add_errors(table, "naive, both", run(naive));
  std::vector<Outcome> aware =
      run(Recipe::load("mlbp-gabor-svr", "training.sigmas = [0, 0, 1, 2, 3, 4, 5]"));
  for (const auto& [name, fusion] :
       {std::pair{"MIN", Fusion::kMin}, {"MAX", Fusion::kMax}, {"SUM", Fusion::kSum}}) {
    for (Outcome& outcome : aware) outcome.answer = fuse(fusion, outcome.asked);
    add_errors(table, std::string("blur-aware, ") + name, aware);
  }
  print("Mean error in years on APPA-REAL val, by the sigma of the blur", table.text());
  print("The five groups", Summary::of(aware, {}).blur_groups.table("sigma \\ measured"));
}

void group_tables(std::span<const LabelledFace> faces, size_t learnt) {
  const std::vector<FocusSweep> sweeps = focus_sweeps(faces);
  const FocusFit fit = fit_focus(std::span(sweeps).first(learnt));
  std::vector<float> originals;
  for (size_t i = learnt; i < faces.size(); ++i) originals.push_back(sweeps[i][0]);
  std::ranges::sort(originals);

  const auto show = [&](const std::string& title, const auto& counts) {
    const std::vector<std::string> names = {"blurred", "slightly blurred", "focused"};
    Counts table{names, names, Confusion(kDegrees, std::vector<int>(kDegrees))};
    for (size_t i = learnt; i < faces.size(); ++i) {
      for (int sigma = 0; sigma < kSigmas && counts(i); ++sigma) {
        ++table.counts[degree_of(sigma)][fit.degree(sweeps[i][sigma])];
      }
    }
    print(title + ": " + percent(accuracy(table.counts)) + " right",
          table.table("true \\ measured"));
  };
  show("Blur groups, the sharper half of the originals",
       [&](size_t i) { return sweeps[i][0] >= originals[originals.size() / 2]; });
  show("Blur groups, originals with eyes 48 pixels apart or more",
       [&](size_t i) { return frontal_eye_distance(faces[i].found.landmarks) >= 48; });
  show("Blur groups, all originals", [](size_t) { return true; });
}

}  // namespace

void blur_tables(const PapersOptions& options) {
  std::vector<LabelledFace> faces = load(options.appa / "train.csv");
  std::vector<int> fold_of(faces.size(), kNeverTested);
  for (LabelledFace& face : load(options.appa / "val.csv")) faces.push_back(std::move(face));
  group_tables(faces, fold_of.size());
  fold_of.resize(faces.size(), 0);
  error_table(faces, fold_of);
}

}  // namespace agelens::papers
