#include "learn/fit/fit_shape.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "align/five_point.hpp"
#include "learn/degrade.hpp"
#include "learn/maths/algebra.hpp"
#include "learn/parallel.hpp"

namespace agelens {
namespace {

constexpr int kLooksAtEach = 10;
constexpr float kLandmarkError = 0.06F;  // Eye distances.
constexpr float kRidge = 0.003F;         // For each example.

struct Example {
  cv::Mat grey;
  Shape shape;
};

Example draw(const LabelledFace& face, int seed) {
  cv::RNG random(0x9E3779B97F4A7C15 * (seed + 1));
  FaceView view = face.view();
  view.mirrored = random.uniform(0, 2) == 1;
  const double error = kLandmarkError * frontal_eye_distance(view.landmarks);
  const auto nudge = [&](double size) {
    const double x = random.gaussian(size);
    return cv::Point2f(cv::Point2d(x, random.gaussian(size)));
  };
  const cv::Point2f shared = nudge(error / 2);
  for (cv::Point2f& point : view.landmarks) point += shared + nudge(error);
  Patch patch =
      Patch::cut(view, ShapeModel::place(view.landmarks), {ShapeModel::kSide, ShapeModel::kSide});
  degrade_at_random(patch.grey, 0.3F, 2.5F, random);
  normalise(patch.grey);
  return {patch.grey, patch.shape.value_or(Shape())};
}

/// Samples the mean shape's Delaunay triangles on a grid.
void lay_texture(ShapeModel& model) {
  constexpr float kSpacing = 1.5F;
  constexpr int kSide = ShapeModel::kSide;
  cv::Subdiv2D mesh({-kSide, -kSide, 3 * kSide, 3 * kSide});
  for (const cv::Point2f& point : model.mean) mesh.insert(point);
  std::vector<cv::Vec6f> triangles;
  mesh.getTriangleList(triangles);
  constexpr int kSteps = kSide / kSpacing;
  for (int i = 0; i < kSteps * kSteps; ++i) {
    const cv::Point2f at = cv::Point2f(cv::Point(i % kSteps, i / kSteps)) * kSpacing;
    for (const cv::Vec6f& t : triangles) {
      const std::array<cv::Point2f, 3> corners = {{{t[0], t[1]}, {t[2], t[3]}, {t[4], t[5]}}};
      const double whole = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
      Matrix shares(1, 3);
      cv::Mat_<uint8_t> indices(1, 3);
      for (int k = 0; k < 3; ++k) {
        shares(k) = (corners[(k + 1) % 3] - at).cross(corners[(k + 2) % 3] - at) / whole;
        indices(k) = std::ranges::find(model.mean, corners[k]) - model.mean.begin();
      }
      if (!(shares(0) >= 0 && shares(1) >= 0 && shares(2) >= 0)) continue;
      model.shares.push_back(shares);
      model.corners.push_back(indices);
      break;
    }
  }
}

}  // namespace

ShapeModel fit_shape_model(std::span<const LabelledFace> faces) {
  const int count = static_cast<int>(faces.size()) * kLooksAtEach;
  ShapeModel model;
  for (int i = 0; i < std::ssize(faces); ++i) {
    const Shape shape = draw(faces[i], i).shape;
    for (int k = 0; k < kShapePoints; ++k) {
      model.mean[k] += shape[k] / static_cast<float>(faces.size());
    }
  }
  lay_texture(model);

  // Each stage sees fresh examples, so that it learns the errors that earlier ones really make.
  for (size_t stage = 0; stage < ShapeModel::kReaches.size(); ++stage) {
    Matrix looks(count, GradientSums::kSize);
    Matrix moves(count, 2 * kShapePoints);
    parallel_for(count, [&](int i) {
      const Example example =
          draw(faces[i % faces.size()], static_cast<int>(stage + 1) * count + i);
      const GradientSums sums(example.grey);
      Shape shape = model.mean;
      for (size_t earlier = 0; earlier < stage; ++earlier) model.step(sums, earlier, shape);
      sums.describe(shape, ShapeModel::kReaches[stage], looks[i]);
      for (int k = 0; k < kShapePoints; ++k) {
        moves(i, 2 * k) = example.shape[k].x - shape[k].x;
        moves(i, 2 * k + 1) = example.shape[k].y - shape[k].y;
      }
    });
    Matrix normal = Matrix::zeros(looks.cols, looks.cols);
    Matrix right = Matrix::zeros(looks.cols, moves.cols);
    add_scatter(looks, normal);
    add_moments(looks, moves, right);
    model.stages.push_back(Packed::of(solve(normal, kRidge * count, right).t()));
  }
  return model;
}

}  // namespace agelens
