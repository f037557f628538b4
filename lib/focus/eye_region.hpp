#pragma once

#include <cmath>

#include "detect/detection.hpp"
#include "image/crop.hpp"

namespace agelens {

/// A face region as the papers define it: level with the eyes, and measured in eye distances.
/// The defaults are the main paper's k1, k2 and k3.
struct EyeRegion {
  float beside = 0.5F;  ///< From each eye outwards.
  float above = 0.75F;
  float below = 1.5F;

  [[nodiscard]] Placement place(const Landmarks& landmarks, cv::Size size) const {
    const cv::Point2f eyes = landmarks[1] - landmarks[0];
    const cv::Point2f mouth = (landmarks[3] + landmarks[4] - landmarks[0] - landmarks[1]) / 2;
    // The papers' faces are frontal. A turned head's eyes close up, but its mouth stays put.
    const float distance = std::hypot(eyes.x, eyes.y);
    const float stretch = std::max(1.0F, 0.85F * std::hypot(mouth.x, mouth.y) / distance);
    const cv::Point2f right = eyes * stretch;
    const cv::Point2f down(-right.y, right.x);
    return {(landmarks[0] + landmarks[1]) / 2 - right * (0.5F + beside) - down * above,
            right * (1 + 2 * beside) / size.width, down * (above + below) / size.height};
  }
};

}  // namespace agelens
