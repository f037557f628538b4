#pragma once

#include <opencv2/core.hpp>

#include "image/crop.hpp"

namespace agelens::trainer {

// How a surveillance camera's view of a face differs from a photographer's.

/// Stretches a crop about its centre, as a tilted camera would, and mirrors it half the time.
Placement perturbed(Placement place, cv::Size size, float stretch, cv::RNG& random);

/// Uneven light, as from a window beside the person.
void shade(cv::Mat& patch, cv::RNG& random);

/// A dark head that fills the patch, with a bright window behind one side of it or both.
void backlight(cv::Mat& patch, cv::RNG& random);

/// Underexposure, after which a video encoder wipes out the little detail that is left.
void darken(cv::Mat& patch, cv::RNG& random);

/// Hides a part, as a hand or a brim does.
void cover(cv::Mat& patch, cv::RNG& random);

/// Replaces what lies beyond a line through the patch by `other`, lit to match.
void splice(cv::Mat& patch, const cv::Mat& other, cv::RNG& random);

/// Leaves only the head, as a window, a screen or a montage shows it.
void cut_out(cv::Mat& patch, const cv::Rect2f& face, cv::RNG& random);

/// Puts an edge of the frame through or near the face, and returns the share of it left in view.
float cut_off(cv::Mat& patch, const cv::Rect2f& face, cv::RNG& random);

}  // namespace agelens::trainer
