// The child paper's comparison on FG-NET, and the ways of counting that would give its figure.

#include <fmt/core.h>

#include "common/table.hpp"
#include "papers/papers.hpp"

namespace agelens::papers {
namespace {

using Faces = std::vector<LabelledFace>;
using Outcomes = std::vector<Outcome>;

constexpr int kFolds = 5;
constexpr std::array<float, 5> kEdges = {4, 6, 8, 10, 12};
constexpr int kGroups = kEdges.size() - 1;

Recipe classifier(const char* kind, bool gate) {
  return Recipe::load("child-svm-tree",
                      fmt::format("predictor = {{kind = '{}', gate = {}}}\n"
                                  "reduction.components = 60\ntraining.checked = 100",
                                  kind, gate));
}

Outcomes in_folds(const Recipe& recipe, const Faces& faces, Protocol protocol) {
  return cross_validate(recipe, faces, folds_for(protocol, faces, kFolds), kSharp);
}

int groups_apart(const Outcome& outcome) {
  return std::abs(group_of(outcome.answer, kEdges) - group_of(outcome.truth, kEdges));
}

double right_share(const Outcomes& outcomes) {
  return share_of(outcomes, [](const Outcome& each) { return groups_apart(each) == 0; });
}

/// The share of right answers to "is it in these groups?".
double yes_or_no(const Outcomes& outcomes, cv::Range groups) {
  const auto holds = [&](float age) {
    return age >= kEdges.at(groups.start) && age < kEdges.at(groups.end);
  };
  return share_of(outcomes,
                  [&](const Outcome& each) { return holds(each.answer) == holds(each.truth); });
}

/// The mean over the tree's seven classifiers: the root and the nodes under it.
double yes_or_no(const Outcomes& outcomes) {
  std::vector<cv::Range> nodes = tree_nodes(kGroups);
  nodes.emplace_back(0, kGroups);
  double sum = 0;
  for (const cv::Range node : nodes) sum += yes_or_no(outcomes, node);
  return sum / static_cast<double>(nodes.size());
}

void comparison(const Faces& children, Protocol protocol, const char* title) {
  Table table({"method", "right group", "right half", "error, years", "error, groups"});
  const auto add = [&](const char* name, const Recipe& recipe) {
    const Outcomes outcomes = in_folds(recipe, children, protocol);
    double apart = 0;
    for (const Outcome& each : outcomes) apart += groups_apart(each);
    table.add({name, percent(right_share(outcomes)), percent(yes_or_no(outcomes, {0, kGroups / 2})),
               years(errors_of(outcomes).mae_uncalibrated),
               years(apart / static_cast<double>(outcomes.size()))});
  };
  for (const char* kind : {"svm-tree", "one-versus-rest", "one-versus-one", "dag"}) {
    add(kind, classifier(kind, false));
  }
  add("ordinal-elm", Recipe::load("ordinal-elm", "training.checked = 100"));
  print(fmt::format("FG-NET's {} photos of ages 4 to 11, five {} folds", children.size(), title),
        table.text());
}

void other_counts(const Faces& children, const Faces& from_four) {
  Table table({"what is counted", "right"});
  const Recipe tree = classifier("svm-tree", false);
  Faces twice = children;
  twice.insert(twice.end(), children.begin(), children.end());
  std::vector<int> second_copy(children.size(), kNeverTested);
  second_copy.resize(twice.size(), 0);
  table.add({"the group, tested on the training photos",
             percent(right_share(cross_validate(tree, twice, second_copy, kSharp)))});
  table.add({"the group or the next one",
             percent(share_of(in_folds(tree, children, Protocol::kRandomFolds),
                              [](const Outcome& each) { return groups_apart(each) <= 1; }))});

  Outcomes gated = in_folds(classifier("svm-tree", true), from_four, Protocol::kRandomFolds);
  for (const char* who : {"the tree", "always 'adult'"}) {
    table.add({fmt::format("{}: pre-teen or adult", who), percent(yes_or_no(gated, {0, kGroups}))});
    table.add(
        {fmt::format("{}: mean of the seven yes-or-no answers", who), percent(yes_or_no(gated))});
    for (Outcome& outcome : gated) outcome.answer = kEdges.back();
  }
  print(
      fmt::format("Other ways to count, in random folds; the last four on all {} photos from age 4",
                  from_four.size()),
      table.text());
}

}  // namespace

void child_tables(const PapersOptions& options) {
  Faces from_four = load(options.fgnet, FaceSource::Kind::kPoints);
  std::erase_if(from_four, [](const auto& face) { return face.label.age < kEdges.front(); });
  Faces children = from_four;
  std::erase_if(children, [](const auto& face) { return face.label.age >= kEdges.back(); });
  comparison(children, Protocol::kRandomFolds, "random");
  comparison(children, Protocol::kPersonFolds, "person-disjoint");
  other_counts(children, from_four);
}

}  // namespace agelens::papers
