#include "learn/measure/metrics.hpp"

#include <numeric>

#include "learn/fit/fit_predictor.hpp"
#include "smooth/ager.hpp"

namespace agelens {

Errors errors_of(std::span<const Outcome> outcomes, const OutcomeFilter& counts) {
  Errors errors;
  for (const Outcome& outcome : outcomes) {
    if (counts && !counts(outcome)) continue;
    const Age age = published(outcome.reading, 0, 1, 0);
    ++errors.count;
    errors.mae += std::abs(age.years - outcome.truth);
    errors.bias += age.years - outcome.truth;
    errors.mae_uncalibrated += std::abs(outcome.answer - outcome.truth);
    const int whole = static_cast<int>(outcome.truth);
    errors.coverage += age.low <= whole && whole <= age.high ? 1 : 0;
    errors.width += age.high - age.low;
    for (int level = cvRound(std::abs(age.years - outcome.truth)); level < Errors::kLevels;
         ++level) {
      ++errors.cumulative[level];
    }
  }
  const double total = std::max(errors.count, 1);
  for (double* sum :
       {&errors.mae, &errors.bias, &errors.mae_uncalibrated, &errors.coverage, &errors.width}) {
    *sum /= total;
  }
  for (double& sum : errors.cumulative) sum /= total;
  return errors;
}

Confusion age_confusion(std::span<const Outcome> outcomes, std::span<const float> starts) {
  Confusion confusion(starts.size(), std::vector<int>(starts.size()));
  for (const Outcome& outcome : outcomes) {
    ++confusion[std::max(0, group_of(outcome.truth, starts))]
               [std::max(0, group_of(outcome.answer, starts))];
  }
  return confusion;
}

double accuracy(const Confusion& confusion) {
  int right = 0;
  int all = 0;
  for (size_t i = 0; i < confusion.size(); ++i) {
    right += confusion[i][i];
    all += std::reduce(confusion[i].begin(), confusion[i].end());
  }
  return static_cast<double>(right) / std::max(all, 1);
}

}  // namespace agelens
