// The extractors whose principal components are eigenfaces and the parameters of an active
// appearance model.

#include <algorithm>
#include <complex>
#include <opencv2/core.hpp>

#include "recipe/features/extractor.hpp"
#include "recipe/shape_model.hpp"

namespace agelens {
namespace {

using Complex = std::complex<float>;

/// Removes exposure and contrast.
void standardise(float* values, int count) {
  Matrix row(1, count, values);
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(row, mean, deviation);
  const double gain = 1 / (deviation[0] + 1);
  row.convertTo(row, CV_32F, gain, -mean[0] * gain);
}

std::array<Complex, kShapePoints> centred(const Shape& shape) {
  cv::Point2f centre;
  for (const cv::Point2f& point : shape) centre += point / kShapePoints;
  std::array<Complex, kShapePoints> points;
  for (int i = 0; i < kShapePoints; ++i) points[i] = {shape[i].x - centre.x, shape[i].y - centre.y};
  return points;
}

Patch shape_patch(const FaceView& face) {
  return Patch::cut(face, ShapeModel::place(face.landmarks),
                    {ShapeModel::kSide, ShapeModel::kSide});
}

float sample(const cv::Mat_<uint8_t>& grey, cv::Point2f at) {
  // fmin and fmax turn NaN into the bound.
  const float x = std::fmin(std::fmax(at.x - 0.5F, 0.0F), grey.cols - 1.001F);
  const float y = std::fmin(std::fmax(at.y - 0.5F, 0.0F), grey.rows - 1.001F);
  const int left = static_cast<int>(x);
  const int top = static_cast<int>(y);
  const auto along = [&](const uint8_t* row) {
    return row[left] + (x - left) * (row[left + 1] - row[left]);
  };
  return along(grey[top]) + (y - top) * (along(grey[top + 1]) - along(grey[top]));
}

}  // namespace

Extractor pixel_extractor(const ExtractorSetup& setup) {
  const cv::Size size = setup.region;
  return {size.area(), [=](const FaceView&, const Patch& region, float* out) {
            region.grey.convertTo(Matrix(size.height, size.width, out), CV_32F);
            standardise(out, size.area());
          }};
}

Extractor shape_extractor(const ExtractorSetup& setup) {
  const auto mean = centred(setup.shape_model()->mean);
  return {2 * kShapePoints, [=](const FaceView& face, const Patch&, float* out) {
            // Procrustes: the turn and scale that bring the points nearest to the mean shape.
            const auto points = centred(shape_patch(face).shape.value_or(Shape()));
            Complex product;
            float spread = 1e-6F;
            for (int i = 0; i < kShapePoints; ++i) {
              product += mean[i] * std::conj(points[i]);
              spread += std::norm(points[i]);
            }
            for (const Complex point : points) {
              const Complex aligned = point * product / spread;
              *out++ = aligned.real();
              *out++ = aligned.imag();
            }
          }};
}

Extractor texture_extractor(const ExtractorSetup& setup) {
  const auto model = setup.shape_model();
  return {model->corners.rows, [=](const FaceView& face, const Patch&, float* out) {
            const Patch patch = shape_patch(face);
            const cv::Mat_<uint8_t> grey = patch.grey;
            const Shape points = patch.shape.value_or(model->mean);
            for (int i = 0; i < model->corners.rows; ++i) {
              cv::Point2f at;
              for (int k = 0; k < 3; ++k) at += points[model->corners(i, k)] * model->shares(i, k);
              out[i] = sample(grey, at);
            }
            standardise(out, model->corners.rows);
          }};
}

}  // namespace agelens
