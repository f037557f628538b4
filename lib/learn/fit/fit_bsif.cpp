#include "learn/fit/fit_bsif.hpp"

#include <opencv2/core.hpp>

#include "base/error.hpp"
#include "learn/maths/algebra.hpp"
#include "recipe/features/bsif.hpp"

namespace agelens {

Matrix independent_components(const Matrix& centred, int count) {
  Components whitening = principal_components(centred, count);
  if (whitening.axes.rows < count) throw Error("the pictures vary too little to learn filters");
  for (int i = 0; i < count; ++i) whitening.axes.row(i) /= std::sqrt(whitening.variances[i]);
  const Matrix white = dot_products(centred, whitening.axes);

  Matrix turn(count, count);
  cv::RNG(1).fill(turn, cv::RNG::NORMAL, 0, 1);
  turn = orthonormalised(turn);
  for (int iteration = 0; iteration < 100; ++iteration) {
    Matrix bent = dot_products(turn, white) * 2;
    cv::exp(cv::Mat(cv::min(bent, 30)), bent);
    bent = (bent - 1) / (bent + 1);
    Matrix next = product(bent, white) / white.rows;
    for (int i = 0; i < count; ++i) {
      next.row(i) -= turn.row(i) * (1 - bent.row(i).dot(bent.row(i)) / white.rows);
    }
    next = orthonormalised(next);
    const bool settled = cv::norm(dot_products(next, turn).diag(), cv::NORM_L1) > count - 1e-4;
    turn = next;
    if (settled) break;
  }
  return product(turn, whitening.axes);
}

Matrix fit_bsif(std::span<const cv::Mat> pictures, int side) {
  constexpr int kPatches = 30'000;
  cv::RNG random(side);
  Matrix patches(kPatches, side * side);
  for (int i = 0; i < kPatches; ++i) {
    const cv::Mat& picture = pictures[i % pictures.size()];
    if (std::min(picture.cols, picture.rows) < side) {
      throw Error("a picture is smaller than a filter");
    }
    const cv::Mat patch = picture({random.uniform(0, picture.cols - side + 1),
                                   random.uniform(0, picture.rows - side + 1), side, side});
    patch.convertTo(Matrix(side, side, patches[i]), CV_32F, 1, -cv::mean(patch)[0]);
  }
  subtract_row(patches, column_means(patches));
  Matrix filters = independent_components(patches, BsifFilters::kFilters);
  // Whole-number weights that sum to zero make every response exact, so that flat skin
  // gives the same code on every CPU and at every brightness.
  for (int i = 0; i < filters.rows; ++i) {
    const double gain = 255 / cv::norm(filters.row(i), cv::NORM_INF);
    double carried = 0;
    for (int x = 0; x < filters.cols; ++x) {
      const double wanted = gain * filters(i, x) + carried;
      filters(i, x) = static_cast<float>(std::round(wanted));
      carried = wanted - filters(i, x);
    }
  }
  return filters;
}

}  // namespace agelens
