#include "learn/fit/train.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "learn/data/folds.hpp"
#include "learn/fit/fit_calibration.hpp"
#include "learn/maths/algebra.hpp"
#include "learn/maths/sampling.hpp"
#include "learn/parallel.hpp"

namespace agelens {
namespace {

// More of each would cost time and change little.
constexpr int kFocusFaces = 1000;
constexpr int kSearchRows = 2500;
constexpr int kSearchRowsInAll = 4000;
constexpr int kComponentRows = 6000;
constexpr int kComponentValues = 100'000'000;

constexpr int kRowsAtOnce = 1024;
/// From this many faces, a model does not miss the few that are held out, and is fitted only once.
constexpr int kPlentyOfFaces = 10'000;

using Rows = std::vector<int>;

struct Examples {
  Matrix inputs;
  std::vector<float> ages;

  [[nodiscard]] Examples at_most(int count) const {
    if (inputs.rows <= count) return *this;
    const Rows chosen = shuffled(inputs.rows, count);
    return {rows_at(inputs, chosen), items_at(ages, chosen)};
  }
};

/// One expert's part of a fold.
struct Trial {
  Reducer reducer;
  Examples learnt;
  Rows held_rows;
  Examples held;
};

struct Fold {
  Rows learnt;
  Rows held;
};

/// Fits one recipe, once.
class Trainer {
 public:
  Trainer(const Recipe& recipe, FeatureTable& table, const Watcher& watcher)
      : recipe_(recipe), table_(table), watcher_(watcher), panel_{recipe.blur} {}

  Trained run(std::span<const int> faces) {
    const Rows rows = table_.prepare(faces, recipe_.training.views, watcher_);
    const std::vector<Fold> folds = hold_out(faces);
    const bool once = std::ssize(faces) >= kPlentyOfFaces && 8 * folds[0].held.size() < rows.size();
    if (recipe_.blur.aware) {
      panel_.focus = fit_focus(table_.sweeps(sample_of(faces, kFocusFaces))).model;
    }
    watcher_.begin("Fitting", recipe_.blur.experts() * (2 * folds.size() + (once ? 1 : 2)));
    for (int expert = 0; expert < recipe_.blur.experts(); ++expert) {
      const Expert of_first_fold = tune(expert, folds);
      panel_.experts.push_back(once ? of_first_fold : fit_expert(expert, rows));
    }
    const float error = calibrate();
    return {panel_, tunings_, error};
  }

 private:
  /// Chooses the expert's tuning, and notes its answers for the rows held out. Returns it as it was
  /// fitted in the first fold.
  Expert tune(int expert, const std::vector<Fold>& folds) {
    std::vector<Trial> trials;
    for (const Fold& fold : folds) {
      const Rows own = rows_for(expert, fold.learnt);
      const Reducer reducer = fit_reducer_on(own);
      const Rows asked = rows_for(expert, fold.held);
      trials.push_back({reducer, reduced(reducer, own), asked, reduced(reducer, asked)});
      watcher_.step();
    }
    tunings_.push_back(search(trials));
    watcher_.step();
    std::vector<Predictor> predictors;
    for (const Trial& trial : trials) {
      predictors.push_back(fit(trial.learnt, tunings_[expert]));
      const std::vector<float> given = answer(predictors.back(), trial.held);
      for (size_t i = 0; i < given.size(); ++i) answers_[trial.held_rows[i]][expert] = given[i];
      watcher_.step();
    }
    return {trials.front().reducer, predictors.front()};
  }

  [[nodiscard]] Expert fit_expert(int expert, const Rows& rows) const {
    const Rows own = rows_for(expert, rows);
    const Reducer reducer = fit_reducer_on(own);
    const Predictor predictor = fit(reduced(reducer, own), tunings_[expert]);
    watcher_.step();
    return {reducer, predictor};
  }

  /// As many folds as are needed.
  std::vector<Fold> hold_out(std::span<const int> faces) {
    const std::vector<int> people = items_at(number_people(table_.faces()), faces);
    const int different = static_cast<int>(std::set(people.begin(), people.end()).size());
    if (std::ssize(faces) < kFewestFaces || different < 3) {
      throw Error(fmt::format("training needs {} faces of 3 people at least, and has {} of {}",
                              kFewestFaces, faces.size(), different));
    }
    // Among plenty of faces, smaller folds still hold enough.
    const int size = static_cast<int>(faces.size());
    const int finer = size < kPlentyOfFaces ? 0 : std::min(20, size / recipe_.training.checked - 1);
    const int count = std::min(std::max(recipe_.training.folds, finer), different);
    const std::vector<int> fold_of = deal_folds(people, count);
    std::vector<Fold> folds;
    for (int fold = 0, checked = 0; fold < count && checked < recipe_.training.checked; ++fold) {
      const Split split(fold_of, fold, faces);
      checked += static_cast<int>(split.held.size());
      folds.push_back({table_.prepare(split.learnt, recipe_.training.views),
                       table_.prepare(split.held, recipe_.training.views)});
    }
    return folds;
  }

  /// The rows that `fits`; or, if they are under an eighth of all, the eighth nearest in focus to
  /// the expert, so that photos that are all soft or all sharp still train every expert.
  template <class Fits>
  [[nodiscard]] Rows topped_up(int expert, const Rows& rows, const Fits& fits) const {
    const auto& limits = panel_.focus.thresholds;
    const float ideal = std::array{0.0F, (limits[1] + limits[2]) / 2, 100.0F}[expert];
    const auto distance = [&](int row) {
      return fits(panel_.experts_for(table_.power(row)))
                 ? -1
                 : std::abs(panel_.focus.judge(table_.power(row)).score - ideal);
    };
    Rows chosen = rows;
    std::ranges::stable_sort(chosen, {}, distance);
    const size_t fitting = std::ranges::count(chosen, -1.0F, distance);
    chosen.resize(std::max({fitting, rows.size() / 8, std::min<size_t>(rows.size(), 20)}));
    return chosen;
  }

  /// A face in an overlapped group teaches both of its experts.
  [[nodiscard]] Rows rows_for(int expert, const Rows& rows) const {
    return topped_up(expert, rows,
                     [&](auto asked) { return asked[0] == expert || asked[1] == expert; });
  }

  [[nodiscard]] Reducer fit_reducer_on(const Rows& rows) const {
    const int most = std::min(kComponentRows, kComponentValues / table_.blocks().back().end);
    return fit_reducer(recipe_.reduction, table_.blocks(), table_.features(sample_of(rows, most)));
  }

  [[nodiscard]] Examples reduced(const Reducer& reducer, std::span<const int> rows) const {
    Examples examples;
    for (size_t first = 0; first < rows.size(); first += kRowsAtOnce) {
      const auto some = rows.subspan(first, std::min<size_t>(kRowsAtOnce, rows.size() - first));
      examples.inputs.push_back(reduce_rows(reducer, table_.features(some)));
    }
    for (const int row : rows) examples.ages.push_back(table_.age(row));
    return examples;
  }

  [[nodiscard]] Predictor fit(const Examples& learnt, Tuning tuning) const {
    return recipe_.predictor.fit(learnt.inputs, learnt.ages, tuning);
  }

  static std::vector<float> answer(const Predictor& predictor, const Examples& held) {
    std::vector<float> answers(held.ages.size());
    parallel_for(answers.size(), [&](int i) { answers[i] = predictor.predict(held.inputs[i]); });
    return answers;
  }

  /// Years for a regressor; for a classifier, whether the group is wrong.
  [[nodiscard]] float loss(float answer, float age) const {
    const std::vector<float>& edges = recipe_.predictor.edges;
    if (edges.empty()) return std::abs(answer - age);
    const int given = group_of(answer, edges);
    const int actual = group_of(age, edges);
    const auto inside = [&](int group) { return group >= 0 && group + 1 < std::ssize(edges); };
    // Where few are inside, turning everyone away must not look best.
    if (inside(given) != inside(actual)) return inside(actual) ? 6 : 4;
    return inside(actual) && given != actual ? 1 : 0;
  }

  /// From the middle of both lists: the best cost, then the best gamma.
  [[nodiscard]] Tuning search(const std::vector<Trial>& trials) const {
    const PredictorPlan& plan = recipe_.predictor;
    Tuning best{plan.gammas[plan.gammas.size() / 2], plan.costs[plan.costs.size() / 2]};
    if (plan.gammas.size() == 1 && plan.costs.size() == 1) return best;
    const auto total_loss = [&](Tuning tuning) {
      float total = 0;
      int spent = 0;
      for (const Trial& trial : trials) {
        const Examples held = trial.held.at_most(kSearchRows);
        const auto answers = answer(fit(trial.learnt.at_most(kSearchRows), tuning), held);
        for (size_t i = 0; i < answers.size(); ++i) total += loss(answers[i], held.ages[i]);
        spent += trial.learnt.inputs.rows;
        // A classifier's losses are coarse, and need every fold.
        if (spent >= kSearchRowsInAll && plan.edges.empty()) break;
      }
      return total;
    };
    float least = total_loss(best);
    const auto vary = [&](float Tuning::*parameter, const std::vector<float>& values) {
      const Tuning start = best;
      for (const float value : values) {
        Tuning tuning = start;
        tuning.*parameter = value;
        if (const float total = tuning == start ? least : total_loss(tuning); total < least) {
          least = total;
          best = tuning;
        }
      }
    };
    vary(&Tuning::cost, plan.costs);
    vary(&Tuning::gamma, plan.gammas);
    return best;
  }

  /// Returns the mean error of the calibrated readings.
  float calibrate() {
    const auto fused = [&](int row) {
      const auto [softer, sharper] = panel_.experts_for(table_.power(row));
      return fuse(recipe_.blur.fusion, {answers_.at(row)[softer], answers_.at(row)[sharper]});
    };
    Rows held;
    for (const auto& entry : answers_) held.push_back(entry.first);
    for (int expert = 0; expert < recipe_.blur.experts(); ++expert) {
      std::vector<float> given;
      std::vector<float> ages;
      const auto fits = [&](auto asked) { return Panel::calibration_for(asked) == expert; };
      for (const int row : topped_up(expert, held, fits)) {
        given.push_back(fused(row));
        ages.push_back(table_.age(row));
      }
      panel_.calibrations.push_back(fit_calibration(given, ages, panel_.classifies()));
    }
    double error = 0;
    for (const int row : held) {
      error += std::abs(panel_.read(fused(row), table_.power(row)).years() - table_.age(row));
    }
    return static_cast<float>(error / static_cast<double>(held.size()));
  }

  const Recipe& recipe_;
  FeatureTable& table_;
  const Watcher& watcher_;
  Panel panel_;
  std::vector<Tuning> tunings_;
  std::map<int, std::array<float, 3>> answers_;  ///< For each held-out row, from each expert.
};

}  // namespace

Trained train(const Recipe& recipe, FeatureTable& table, std::span<const int> faces,
              const Watcher& watcher) {
  return Trainer(recipe, table, watcher).run(faces);
}

Trained train(const Recipe& recipe, std::span<const LabelledFace> faces, const Watcher& watcher) {
  FeatureTable table(recipe.describer, faces, recipe.training.views);
  return train(recipe, table, indices(faces.size()), watcher);
}

}  // namespace agelens
