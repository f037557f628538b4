#include "recipe/predictor.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"

namespace agelens {
namespace {

constexpr int kMostClasses = 256;
constexpr int kGates = 2;

std::array<cv::Range, 2> halves(cv::Range classes) {
  const int middle = (classes.start + classes.end) / 2;
  return {cv::Range(classes.start, middle), cv::Range(middle, classes.end)};
}

void list_nodes(cv::Range classes, std::vector<cv::Range>& nodes) {
  if (classes.size() < 2) return;
  for (const cv::Range half : halves(classes)) {
    nodes.push_back(half);
    list_nodes(half, nodes);
  }
}

struct Leaf {
  int index;
  float margin;  ///< How strongly its own SVMs claim the face.
};

/// `node` has the outputs of the node for `classes`, and those of the nodes under it follow.
Leaf descend(cv::Range classes, const float* node, const float* under) {
  const auto margin = [](const float* outputs) {
    return std::reduce(outputs, outputs + kTreeKernels);
  };
  if (classes.size() == 1) return {classes.start, margin(node)};
  const auto [younger, older] = halves(classes);
  const float* left = under;
  const float* right = under + (2 * younger.size() - 1) * kTreeKernels;
  const Leaf on_left = descend(younger, left, left + kTreeKernels);
  const Leaf on_right = descend(older, right, right + kTreeKernels);

  // The paper's overlapping function. Two SVMs of one kernel agree if just one claims the face.
  int agreeing = 0;
  int lean = 0;
  for (int i = 0; i < kTreeKernels; ++i) {
    if ((left[i] > 0) == (right[i] > 0)) continue;
    ++agreeing;
    lean += left[i] > 0 ? 1 : -1;
  }
  if (2 * agreeing > kTreeKernels && lean != 0) return lean > 0 ? on_left : on_right;
  return on_left.margin >= on_right.margin ? on_left : on_right;  // The level below decides.
}

int outputs_for(Rule rule, int classes) {
  switch (rule) {
    case Rule::kValue:
      return 1;
    case Rule::kCount:
      return classes - 1;
    case Rule::kHighest:
      return classes;
    case Rule::kTree:
      return 2 * (classes - 1) * kTreeKernels;
    default:
      return classes * (classes - 1) / 2;
  }
}

}  // namespace

std::vector<cv::Range> tree_nodes(int classes) {
  std::vector<cv::Range> nodes;
  list_nodes({0, classes}, nodes);
  return nodes;
}

int decide(Rule rule, std::span<const float> outputs, int classes) {
  const auto highest = [](const auto& values) {
    return static_cast<int>(std::ranges::max_element(values) - values.begin());
  };
  const auto younger_wins = [&](int younger, int older) {
    return outputs[older * (older - 1) / 2 + younger] > 0;
  };
  switch (rule) {
    case Rule::kCount:
      return static_cast<int>(std::ranges::count_if(outputs, [](float yes) { return yes > 0; }));
    case Rule::kVotes: {
      std::vector<int> votes(classes);
      for (int older = 1; older < classes; ++older) {
        for (int i = 0; i < older; ++i) ++votes[younger_wins(i, older) ? i : older];
      }
      return highest(votes);
    }
    case Rule::kDag: {
      int younger = 0;
      for (int older = classes - 1; younger < older;) {
        younger_wins(younger, older) ? --older : ++younger;
      }
      return younger;
    }
    case Rule::kTree:
      return descend({0, classes}, outputs.data(), outputs.data()).index;
    default:
      return highest(outputs);
  }
}

float Predictor::predict(const float* input) const {
  std::vector<float> outputs = machine.evaluate(input);
  if (rule == Rule::kValue) return outputs[0];
  for (int gate = 0; outside >= 0 && gate < kGates; ++gate) {
    if (!(outputs.back() > 0)) return outside;
    outputs.pop_back();
  }
  return ages[decide(rule, outputs, static_cast<int>(ages.size()))];
}

void Predictor::store(Arrays& arrays, const std::string& prefix) const {
  machine.store(arrays, prefix);
  arrays[prefix + "rule"] = (Matrix(1, 2) << static_cast<float>(rule), outside);
  if (!ages.empty()) arrays[prefix + "ages"] = cv::Mat(ages, true);
}

Predictor Predictor::from(const Stored& stored, int inputs) {
  const Matrix terms = stored.get("rule", CV_32F, 1, 2);
  if (terms(0) < 0 || terms(0) > static_cast<float>(Rule::kTree)) {
    throw Error("its predictor is unknown");
  }
  Predictor predictor{
      KernelMachine::from(stored, inputs), static_cast<Rule>(cvRound(terms(0))), {}, terms(1)};
  if (predictor.rule == Rule::kValue) return predictor;
  const Matrix ages = stored.get("ages", CV_32F, -1, 1);
  predictor.ages.assign(ages.begin(), ages.end());
  if (ages.rows < 2 || ages.rows > kMostClasses ||
      predictor.machine.outputs() !=
          outputs_for(predictor.rule, ages.rows) + (predictor.outside >= 0 ? kGates : 0)) {
    throw Error("its predictor does not fit its age groups");
  }
  return predictor;
}

}  // namespace agelens
