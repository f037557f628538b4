#include "learn/fit/fit_predictor.hpp"

#include <algorithm>
#include <opencv2/core.hpp>

#include "base/error.hpp"
#include "learn/maths/algebra.hpp"
#include "learn/maths/kernel_solvers.hpp"
#include "learn/maths/sampling.hpp"

namespace agelens {
namespace {

using Ages = std::span<const float>;
using Kind = Kernel::Kind;

/// Stands for "of none of these ages", far from any that is.
constexpr float kOutsideGap = 30;

/// Reads what all kernel methods have, and returns the most centres.
int read_kernel_settings(const Settings& settings, const std::vector<float>& costs,
                         PredictorPlan& plan) {
  plan.gammas = settings.numbers("gamma", {0.15F, 0.3F, 0.6F}, 1e-5F, 100);
  plan.costs = settings.numbers("cost", costs, 1e-4F, 1e5F);
  return settings.whole("centres", 5000, 16, 10'000);
}

std::vector<float> read_edges(const Settings& settings, const std::vector<float>& fallback) {
  std::vector<float> edges = settings.numbers("groups", fallback, 0, 125);
  if (edges.size() < 3 || std::ranges::adjacent_find(edges, std::greater_equal()) != edges.end()) {
    settings.refuse("groups", "must be three or more rising ages");
  }
  return edges;
}

/// The middle of the whole years in each group.
std::vector<float> middles(const std::vector<float>& edges) {
  std::vector<float> ages;
  for (size_t i = 0; i + 1 < edges.size(); ++i) {
    ages.push_back(std::max(edges[i], (edges[i] + edges[i + 1] - 1) / 2));
  }
  return ages;
}

PredictorPlan svr(const Settings& settings) {
  PredictorPlan plan;
  const int centres = read_kernel_settings(settings, {30, 100, 300}, plan);
  const float margin = settings.number("margin", 2, 0, 50);
  plan.fit = [=](const Matrix& inputs, Ages ages, Tuning tuning) -> Predictor {
    return {fit_svr(inputs, ages, {Kind::kRbf, tuning.gamma}, tuning.cost, margin, centres)};
  };
  return plan;
}

PredictorPlan ridge(const Settings& settings) {
  PredictorPlan plan;
  const int centres = read_kernel_settings(settings, {3, 10, 30}, plan);
  plan.fit = [=](const Matrix& inputs, Ages ages, Tuning tuning) -> Predictor {
    const Matrix targets(std::vector(ages.begin(), ages.end()), true);
    return {fit_ridge(inputs, targets, {Kind::kRbf, tuning.gamma}, tuning.cost, centres)};
  };
  return plan;
}

/// A kernel ELM is ridge regression on yes and no, so every "older than k?" shares one matrix.
PredictorPlan ordinal_elm(const Settings& settings) {
  PredictorPlan plan;
  const int centres = read_kernel_settings(settings, {3, 10, 30}, plan);
  plan.fit = [=](const Matrix& inputs, Ages ages, Tuning tuning) -> Predictor {
    const int youngest = cvRound(std::ranges::min(ages));
    Matrix older(inputs.rows, std::max(1, cvRound(std::ranges::max(ages)) - youngest));
    std::vector<float> classes;
    for (int k = 0; k <= older.cols; ++k) classes.push_back(static_cast<float>(youngest + k));
    for (int y = 0; y < older.rows; ++y) {
      for (int k = 0; k < older.cols; ++k) older(y, k) = cvRound(ages[y]) > youngest + k ? 1 : -1;
    }
    return {fit_ridge(inputs, older, {Kind::kRbf, tuning.gamma}, tuning.cost, centres),
            Rule::kCount, classes};
  };
  return plan;
}

/// Up to `most` random rows. Half are of the groups' ages and half of others, as far as each kind
/// lasts, so that a large set does not crowd out its few children.
std::vector<int> rows_to_learn(Ages ages, const std::vector<float>& edges, int most) {
  std::vector<int> rows = shuffled(ages.size());
  if (std::ssize(rows) <= most) return rows;
  const auto others = std::stable_partition(rows.begin(), rows.end(), [&](int row) {
    return ages[row] >= edges.front() && ages[row] < edges.back();
  });
  const ptrdiff_t inside =
      std::min(others - rows.begin(), std::max<ptrdiff_t>(most / 2, most - (rows.end() - others)));
  rows.erase(rows.begin() + inside, others);
  rows.resize(most);
  return rows;
}

/// Trains the binary machines of a classifier, on one set of rows.
class Classifiers {
 public:
  Classifiers(const Matrix& inputs, Ages ages, const std::vector<float>& edges, Tuning tuning,
              int most_centres)
      : tuning_(tuning), classes_(static_cast<int>(edges.size()) - 1) {
    const std::vector<int> chosen = rows_to_learn(ages, edges, most_centres);
    centres_ = as_stored(rows_at(inputs, chosen));
    for (const int row : chosen) groups_.push_back(group_of(ages[row], edges));
    for (int i = 0; i < centres_.rows; ++i) {
      if (groups_[i] >= 0 && groups_[i] < classes_) inside_.push_back(i);
    }
    if (inside_.empty()) throw Error("no training face is of an age in 'predictor.groups'");
  }

  /// Adds "is it of these classes?", against those in `others`. The linear kernel stands for the
  /// paper's least-squares SVM.
  void add(Kind kind, cv::Range classes, cv::Range others) {
    const auto holds = [](cv::Range range, int group) {
      return group >= range.start && group < range.end;
    };
    std::vector<float> sides;
    for (const int row : inside_) {
      sides.push_back(holds(classes, groups_[row]) ? 1 : (holds(others, groups_[row]) ? -1 : 0));
    }
    const Kernel kernel{kind, tuning_.gamma};
    const Matrix rows = rows_at(centres_, inside_);
    Solution found;
    if (kind == Kind::kLinear) {
      found = solve_ridge(kernel_matrix(kernel, rows, rows), Matrix(sides, true), tuning_.cost / 4);
      found.biases[0] = 0;  // Balances the sides, as the SVMs' weights do.
    } else {
      found = SvmSolver(kernel_matrix(kernel, rows, rows)).classify(sides, tuning_.cost, 1);
    }
    Matrix weights = Matrix::zeros(1, centres_.rows);
    for (size_t i = 0; i < inside_.size(); ++i) weights(inside_[i]) = found.weights(i);
    solution_.append({weights, found.biases});
    kernels_.push_back(kernel);
  }

  /// Adds "is it young enough for the classes?" and "is it old enough?".
  void add_gates() {
    if (std::ssize(inside_) == centres_.rows) {
      throw Error("no training face is outside 'predictor.groups'; add some, or set gate = false");
    }
    const Kernel kernel{Kind::kRbf, tuning_.gamma};
    const SvmSolver solver(kernel_matrix(kernel, centres_, centres_));
    std::vector<float> young_enough;
    std::vector<float> old_enough;
    for (const int group : groups_) {
      young_enough.push_back(group < classes_ ? 1 : -1);
      old_enough.push_back(group < 0 ? -1 : (group < classes_ ? 1 : 0));
    }
    for (const std::vector<float>* sides : {&young_enough, &old_enough}) {
      // Unbalanced, it would turn everyone away; balanced, it would call too many adults children.
      solution_.append(solver.classify(*sides, tuning_.cost, 0.5F));
      kernels_.push_back(kernel);
    }
  }

  [[nodiscard]] KernelMachine machine() const {
    return {centres_, kernels_, solution_.weights, solution_.biases};
  }

 private:
  Tuning tuning_;
  int classes_;
  Matrix centres_;
  std::vector<int> groups_;
  std::vector<int> inside_;
  std::vector<Kernel> kernels_;
  Solution solution_;
};

/// The paper's kernels: for the first halving, and below it for the younger and the older half.
std::array<Kind, kTreeKernels> tree_kernels(cv::Range node, int classes) {
  const int middle = classes / 2;
  if (node == cv::Range(0, middle) || node == cv::Range(middle, classes)) {
    return {Kind::kRbf, Kind::kCubic, Kind::kQuadratic};
  }
  return {Kind::kQuadratic, Kind::kLinear, node.start < middle ? Kind::kSigmoid : Kind::kRbf};
}

template <Rule kRule>
PredictorPlan svm_classifier(const Settings& settings) {
  PredictorPlan plan;
  const int centres = read_kernel_settings(settings, {1, 3, 10}, plan);
  const auto edges = plan.edges = read_edges(settings, {4, 6, 8, 10, 12});
  const bool gate = settings.flag("gate", true);
  plan.fit = [=](const Matrix& inputs, Ages ages, Tuning tuning) -> Predictor {
    const int classes = static_cast<int>(edges.size()) - 1;
    Classifiers svms(inputs, ages, edges, tuning, centres);
    if constexpr (kRule == Rule::kTree) {
      for (const cv::Range node : tree_nodes(classes)) {
        for (const Kind kind : tree_kernels(node, classes)) svms.add(kind, node, {0, classes});
      }
    } else if constexpr (kRule == Rule::kHighest) {
      for (int i = 0; i < classes; ++i) svms.add(Kind::kRbf, {i, i + 1}, {0, classes});
    } else {
      for (int older = 1; older < classes; ++older) {
        for (int i = 0; i < older; ++i) svms.add(Kind::kRbf, {i, i + 1}, {older, older + 1});
      }
    }
    if (gate) svms.add_gates();
    return {svms.machine(), kRule, middles(edges), gate ? edges.back() + kOutsideGap : -1};
  };
  return plan;
}

/// The nearest mean m has the highest x.m - m.m / 2. The outer groups take the ages beyond them.
PredictorPlan nearest_mean(const Settings& settings) {
  PredictorPlan plan;
  const auto edges = read_edges(settings, {0, 15, 20, 25, 30, 35, 40, 45, 50, 55, 60, 80});
  plan.edges.assign(edges.begin(), edges.end() - 1);
  plan.edges.front() = 0;
  plan.fit = [=](const Matrix& inputs, Ages ages, Tuning) -> Predictor {
    const int classes = static_cast<int>(edges.size()) - 1;
    std::vector<std::vector<int>> members(classes);
    for (int y = 0; y < inputs.rows; ++y) {
      members[std::clamp(group_of(ages[y], edges), 0, classes - 1)].push_back(y);
    }
    Matrix means = Matrix::zeros(classes, inputs.cols);
    std::vector<float> biases(classes, -1e9F);  // An empty group is never chosen.
    for (int i = 0; i < classes; ++i) {
      if (members[i].empty()) continue;
      as_stored(column_means(rows_at(inputs, members[i]))).copyTo(means.row(i));
      biases[i] = -dot(means[i], means[i], means.cols) / 2;
    }
    return {
        {means, std::vector(classes, Kernel{Kind::kLinear}), Matrix::eye(classes, classes), biases},
        Rule::kHighest,
        middles(edges)};
  };
  return plan;
}

constexpr std::array kPredictors = {
    std::pair{"svr", &svr},
    std::pair{"ridge", &ridge},
    std::pair{"ordinal-elm", &ordinal_elm},
    std::pair{"svm-tree", &svm_classifier<Rule::kTree>},
    std::pair{"one-versus-rest", &svm_classifier<Rule::kHighest>},
    std::pair{"one-versus-one", &svm_classifier<Rule::kVotes>},
    std::pair{"dag", &svm_classifier<Rule::kDag>},
    std::pair{"nearest-mean", &nearest_mean},
};

}  // namespace

PredictorPlan PredictorPlan::of(const Settings& recipe) {
  const Settings settings = recipe.table("predictor");
  return settings.kind_among(kPredictors)(settings);
}

int group_of(float age, std::span<const float> edges) {
  return static_cast<int>(std::ranges::upper_bound(edges, age) - edges.begin()) - 1;
}

}  // namespace agelens
