#pragma once

#include <opencv2/core.hpp>

namespace agelens::testing {

/// The head and shoulders of the man in Debian's movie-hello.mp4, grey. His face is centred.
const cv::Mat& portrait();

/// A plain frame with the portrait at each centre, multiplied in size by `zoom`.
cv::Mat frame_with(cv::Size size, const std::vector<cv::Point>& centres, double zoom = 1);

}  // namespace agelens::testing
