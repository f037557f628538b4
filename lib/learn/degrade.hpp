#pragma once

#include <opencv2/core.hpp>

namespace agelens {

inline bool chance(cv::RNG& random, float probability) {
  return random.uniform(0.0F, 1.0F) < probability;
}

// What cameras do to pictures, for training and for measuring. Each works in place on 8-bit grey.

void defocus(cv::Mat& picture, float sigma);
void motion_blur(cv::Mat& picture, float length, float radians);
void add_noise(cv::Mat& picture, float sigma, cv::RNG& random);
void compress(cv::Mat& picture, int jpeg_quality);

/// With probability `share`, one loss of detail (defocus, motion, or low resolution with JPEG) of
/// up to a Gaussian of `worst_sigma` pixels; and, independently, exposure and noise.
void degrade_at_random(cv::Mat& picture, float share, float worst_sigma, cv::RNG& random);

}  // namespace agelens
