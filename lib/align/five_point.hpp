#pragma once

#include "detect/detection.hpp"
#include "image/crop.hpp"

namespace agelens {

/// The square crop of `side` pixels, from brow to chin, that best brings the landmarks to those of
/// a mean upright face. Its side is 2.7 times that face's eye distance.
Placement align_five_points(const Landmarks& landmarks, int side);

/// The eye distance that the face would have seen from the front, in frame pixels.
float frontal_eye_distance(const Landmarks& landmarks);

/// How far the head leans sideways, in radians clockwise.
float roll_of(const Landmarks& landmarks);

/// Where a mean face's landmarks lie in a box.
Landmarks mean_landmarks(const cv::Rect2f& box);

}  // namespace agelens
