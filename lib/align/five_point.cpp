#include "align/five_point.hpp"

#include <complex>

namespace agelens {
namespace {

using Complex = std::complex<float>;

/// In eye distances from the point between the eyes.
constexpr std::array<Complex, 5> kMeanFace = {
    {{-0.5F, 0}, {0.5F, 0}, {0, 0.55F}, {-0.42F, 1.02F}, {0.42F, 1.02F}}};
constexpr Complex kCropCorner = {-1.35F, -0.87F};
constexpr float kCropSide = 2.7F;

/// frame = shift + turn * mean face
struct Similarity {
  Complex shift;
  Complex turn;
};

Similarity fit(const Landmarks& landmarks) {
  Complex found_centre;
  Complex mean_centre;
  for (size_t i = 0; i < landmarks.size(); ++i) {
    found_centre += Complex(landmarks[i].x, landmarks[i].y) / 5.0F;
    mean_centre += kMeanFace[i] / 5.0F;
  }
  Complex product;
  float mean_spread = 0;
  for (size_t i = 0; i < landmarks.size(); ++i) {
    const Complex mean = kMeanFace[i] - mean_centre;
    product += (Complex(landmarks[i].x, landmarks[i].y) - found_centre) * std::conj(mean);
    mean_spread += std::norm(mean);
  }
  Complex turn = product / mean_spread;
  // A turned head narrows but keeps its height, where least squares alone would zoom in.
  const auto found_height =
      static_cast<float>(cv::norm(landmarks[3] + landmarks[4] - landmarks[0] - landmarks[1]));
  const float mean_height = 2 * kMeanFace[3].imag();
  const float scale = std::abs(turn);
  if (scale > 0) turn *= std::max(1.0F, 0.92F * found_height / mean_height / scale);
  return {found_centre - turn * mean_centre, turn};
}

}  // namespace

Placement align_five_points(const Landmarks& landmarks, int side) {
  const auto [shift, turn] = fit(landmarks);
  const Complex origin = shift + turn * kCropCorner;
  const Complex across = turn * kCropSide / static_cast<float>(side);
  return {{origin.real(), origin.imag()},
          {across.real(), across.imag()},
          {-across.imag(), across.real()}};
}

float frontal_eye_distance(const Landmarks& landmarks) {
  return std::abs(fit(landmarks).turn);
}

float roll_of(const Landmarks& landmarks) {
  return std::arg(fit(landmarks).turn);
}

Landmarks mean_landmarks(const cv::Rect2f& box) {
  const cv::Point2f between_eyes = centre_of(box) - cv::Point2f(0, 0.11F * box.height);
  Landmarks landmarks;
  for (size_t i = 0; i < landmarks.size(); ++i) {
    landmarks[i] =
        between_eyes + cv::Point2f(kMeanFace[i].real(), kMeanFace[i].imag()) * 0.35F * size_of(box);
  }
  return landmarks;
}

}  // namespace agelens
