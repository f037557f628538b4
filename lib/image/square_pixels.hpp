#pragma once

#include "image/luma.hpp"

namespace agelens {

/// The size that gives faces their true shape, where a pixel is `aspect` times as wide as it is
/// high. It is the frame's own unless the models would notice the difference.
cv::Size square_size(cv::Size frame, double aspect);

/// Views the frame stretched or squeezed to `height` rows, which `storage` then holds.
Luma with_height(const Luma& frame, int height, cv::Mat& storage);

}  // namespace agelens
