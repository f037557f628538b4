#include "recipe/face_view.hpp"

namespace agelens {
namespace {

constexpr std::array<int, 5> kOppositeLandmark = {1, 0, 2, 4, 3};
constexpr std::array<int, kShapePoints> kOppositePoint = {
    14, 13, 12, 11, 10, 9,  8,  7,  6,  5,  4,  3,  2, 1, 0,  // Jaw
    21, 22, 23, 24, 25, 26, 15, 16, 17, 18, 19, 20,           // Brows
    32, 33, 34, 35, 36, 27, 28, 29, 30, 31,                   // Eyes
    45, 44, 43, 42, 41, 40, 39, 38, 37, 47, 46,               // Nose
    54, 53, 52, 51, 50, 49, 48, 59, 58, 57, 56, 55,           // Lips, outside
    62, 61, 60, 65, 64, 63, 66, 67};                          // Lips, inside; the nose's tip

template <size_t kCount>
auto in_crop(const std::array<cv::Point2f, kCount>& points, const Placement& place, bool mirrored,
             const std::array<int, kCount>& opposite) {
  std::array<cv::Point2f, kCount> moved;
  for (size_t i = 0; i < kCount; ++i) moved[i] = place.to_crop(points[mirrored ? opposite[i] : i]);
  return moved;
}

}  // namespace

Landmarks landmarks_of(const Shape& shape) {
  return {shape[31], shape[36], shape[67], shape[48], shape[54]};
}

Patch Patch::cut(const FaceView& face, const Placement& place, cv::Size size) {
  const Placement seen = face.mirrored ? place.mirrored(size.width) : place;
  Patch patch{cv::Mat(size, CV_8U),
              in_crop(face.landmarks, seen, face.mirrored, kOppositeLandmark)};
  crop(face.frame, seen, patch.grey);
  if (face.shape) patch.shape = in_crop(*face.shape, seen, face.mirrored, kOppositePoint);
  return patch;
}

}  // namespace agelens
