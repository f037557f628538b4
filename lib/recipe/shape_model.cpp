#include "recipe/shape_model.hpp"

#include <algorithm>
#include <opencv2/core.hpp>

#include "align/five_point.hpp"
#include "base/error.hpp"

namespace agelens {

GradientSums::GradientSums(const cv::Mat& grey)
    : size_(grey.cols - 1, grey.rows - 1), sums_(size_.area()) {
  // The sum at (x, y) covers the pixels from (1, 1) to (x, y).
  for (int y = 1; y < size_.height; ++y) {
    const uint8_t* row = grey.ptr(y);
    const uint8_t* above = grey.ptr(y - 1);
    const uint8_t* below = grey.ptr(y + 1);
    std::array<int, kDirections> run{};
    for (int x = 1; x < size_.width; ++x) {
      const int dx = row[x + 1] - row[x - 1];
      const int dy = below[x] - above[x];
      // Any gradient is so much of the nearest axis and so much of the nearest diagonal.
      const int diagonal = std::min(std::abs(dx), std::abs(dy));
      const int axis = std::abs(dx) > std::abs(dy) ? (dx > 0) : 2 + (dy > 0);
      run[axis] += 2 * (std::max(std::abs(dx), std::abs(dy)) - diagonal);
      run[4 + (dx > 0) + 2 * (dy > 0)] += 3 * diagonal;
      const int at = y * size_.width + x;
      for (int i = 0; i < kDirections; ++i) sums_[at][i] = sums_[at - size_.width][i] + run[i];
    }
  }
}

void GradientSums::describe(const Shape& shape, int reach, float* out) const {
  const auto at = [&](int x, int y) -> const auto& {
    return sums_[std::clamp(y, 0, size_.height - 1) * size_.width +
                 std::clamp(x, 0, size_.width - 1)];
  };
  const auto pixel = [](float place) { return cvRound(std::clamp(place, -1e3F, 1e3F)) - 1; };
  for (const cv::Point2f& point : shape) {
    auto total = static_cast<float>(8 * reach * reach);  // Keeps flat skin from looking like edges.
    for (int cell = 0; cell < 4; ++cell) {
      const int x = pixel(point.x) - (cell % 2) * reach;
      const int y = pixel(point.y) - (cell / 2) * reach;
      const auto &a = at(x, y), &b = at(x + reach, y);
      const auto &c = at(x, y + reach), &d = at(x + reach, y + reach);
      for (int i = 0; i < kDirections; ++i) {
        total += out[cell * kDirections + i] = static_cast<float>(a[i] - b[i] - c[i] + d[i]);
      }
    }
    for (int i = 0; i < 4 * kDirections; ++i, ++out) *out = std::sqrt(*out / total) - 0.15F;
  }
  *out = 1;
}

Placement ShapeModel::place(const Landmarks& landmarks) {
  constexpr int kMargin = 12;
  Placement place = align_five_points(landmarks, kSide - 2 * kMargin);
  place.origin = place.to_frame({-kMargin, 4 - kMargin});
  return place;
}

void ShapeModel::step(const GradientSums& sums, size_t stage, Shape& shape) const {
  std::array<float, GradientSums::kSize> look{};
  sums.describe(shape, kReaches.at(stage), look.data());
  std::array<float, 2 * kShapePoints> move{};
  stages[stage].multiply(look.data(), move.data());
  for (int i = 0; i < kShapePoints; ++i) shape[i] += cv::Point2f(move[2 * i], move[2 * i + 1]);
}

Shape ShapeModel::fit(const Luma& frame, const Landmarks& landmarks) const {
  const Placement where = place(landmarks);
  cv::Mat grey(kSide, kSide, CV_8U);
  crop(frame, where, grey);
  normalise(grey);
  const GradientSums sums(grey);
  Shape shape = mean;
  for (size_t stage = 0; stage < stages.size(); ++stage) step(sums, stage, shape);
  for (cv::Point2f& point : shape) point = where.to_frame(point);
  return shape;
}

void ShapeModel::store(Arrays& arrays) const {
  arrays["mean"] = cv::Mat(mean, true).reshape(1, kShapePoints);
  arrays["corners"] = corners;
  arrays["shares"] = shares;
  for (size_t i = 0; i < stages.size(); ++i) stages[i].store(arrays, std::to_string(i) + "/");
}

ShapeModel ShapeModel::from(const Stored& stored) {
  ShapeModel model;
  const auto* points = stored.get("mean", CV_32F, kShapePoints, 2).ptr<cv::Point2f>();
  std::copy_n(points, kShapePoints, model.mean.begin());
  model.corners = stored.get("corners", CV_8U, -1, 3);
  model.shares = stored.get("shares", CV_32F, model.corners.rows, 3);
  if (cv::norm(model.corners, cv::NORM_INF) >= kShapePoints) {
    throw Error("its shape model names a point that does not exist");
  }
  for (size_t i = 0; i < kReaches.size(); ++i) {
    model.stages.push_back(
        Packed::from(stored.under(std::to_string(i)), 2 * kShapePoints, GradientSums::kSize));
  }
  return model;
}

}  // namespace agelens
