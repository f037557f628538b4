#include "learn/gallery/face_space.hpp"

#include <algorithm>
#include <opencv2/core.hpp>

#include "base/error.hpp"
#include "learn/fit/fit_reducer.hpp"
#include "learn/maths/algebra.hpp"
#include "learn/maths/sampling.hpp"
#include "model/model_file.hpp"

namespace agelens {
namespace {

constexpr int kComponents = 100;
constexpr int kComponentRows = 4000;
/// This share of the mean variance is added to all, since a few photos cannot show every way in
/// which a face varies.
constexpr double kUnseenVariance = 0.2;

/// The mean row of each person; zero for those who have none.
Matrix means_of(const Matrix& rows, std::span<const int> people) {
  std::vector<int> counts(std::ranges::max(people) + 1);
  Matrix means = Matrix::zeros(static_cast<int>(counts.size()), rows.cols);
  for (int i = 0; i < rows.rows; ++i) {
    means.row(people[i]) += (rows.row(i) - means.row(people[i])) / ++counts[people[i]];
  }
  return means;
}

}  // namespace

FaceSpace FaceSpace::fit(const Matrix& features, std::span<const cv::Range> blocks,
                         std::span<const int> people, bool plain) {
  const ReductionPlan plan{.components = kComponents,
                           .blocks = std::vector<ReductionPlan::Block>(blocks.size())};
  FaceSpace space{
      fit_reducer(plan, blocks, rows_at(features, shuffled(features.rows, kComponentRows)))};
  const Matrix weights = reduce_rows(space.eigenfaces, features.clone());
  const Matrix means = means_of(weights, people);
  space.owners.assign(people.begin(), people.end());
  if (plain) {
    std::ranges::sort(space.owners);
    space.owners.erase(std::unique(space.owners.begin(), space.owners.end()), space.owners.end());
    space.metric = Matrix::eye(weights.cols, weights.cols);
    space.signatures = rows_at(means, space.owners);
    return space;
  }
  const Matrix within = weights - rows_at(means, people);
  const Matrix scatter = product(within.t(), within);
  const auto ridge = static_cast<float>(kUnseenVariance * cv::mean(scatter.diag())[0] + 1e-4);
  space.metric = inverse_of_lower(cholesky(scatter, ridge));
  space.residual_weight = 1 / std::sqrt(ridge);
  for (int i = 0; i < features.rows; ++i) {
    space.signatures.push_back(space.project(features[i]).signature);
  }
  return space;
}

FaceSpace::Point FaceSpace::project(const float* features) const {
  std::vector<float> normal(features, features + eigenfaces.mean.cols);
  eigenfaces.normalise(normal.data());
  const Matrix weights = Matrix(eigenfaces.apply(features), true).t();
  const double beyond = std::max(0.0, cv::norm(normal, cv::NORM_L2SQR) - weights.dot(weights));
  Point point{dot_products(weights, metric), static_cast<float>(std::sqrt(beyond))};
  if (residual_weight > 0) {
    point.signature /=
        std::hypot(cv::norm(point.signature), residual_weight * point.residual) + 1e-9;
  }
  return point;
}

FaceSpace::Match FaceSpace::nearest(const Point& point,
                                    const std::function<bool(int)>& allowed) const {
  Match best;
  for (int i = 0; i < signatures.rows; ++i) {
    if (allowed && !allowed(owners[i])) continue;
    // The chord between two unit vectors whose residuals have nothing in common.
    const float square = residual_weight > 0
                             ? 2 - 2 * dot(signatures[i], point.signature[0], signatures.cols)
                             : cv::normL2Sqr(signatures[i], point.signature[0], signatures.cols);
    const float distance = std::sqrt(std::max(0.0F, square));
    if (best.person < 0 || distance < best.distance) best = {owners[i], distance};
  }
  return best;
}

void FaceSpace::store(ModelFile& file) const {
  eigenfaces.store(file.arrays, "eigenfaces/");
  file.arrays["metric"] = metric;
  file.arrays["classes"] = signatures;
  file.arrays["owners"] = cv::Mat(owners, true);
  file.info["residual_weight"] = residual_weight;
}

FaceSpace FaceSpace::from(const ModelFile& file, int features, int people) {
  const Stored stored{file, ""};
  FaceSpace space{Reducer::from(stored.under("eigenfaces"), features)};
  const int size = space.eigenfaces.size();
  space.metric = stored.get("metric", CV_32F, size, size);
  space.residual_weight = file.info.value("residual_weight", 0.0F);
  space.signatures = stored.get("classes", CV_32F, -1, size);
  space.owners = indices(space.signatures.rows);  // With no list, each person has one.
  if (stored.has("owners")) space.owners = stored.get("owners", CV_32S, space.signatures.rows, 1);
  if (std::ranges::min(space.owners) < 0 || std::ranges::max(space.owners) >= people) {
    throw Error("its signatures do not fit its people");
  }
  return space;
}

}  // namespace agelens
