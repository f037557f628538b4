#pragma once

#include <opencv2/core.hpp>
#include <vector>

namespace agelens::testing {

/// The head and shoulders of the man in Debian's movie-hello.mp4, grey. His face is centred.
const cv::Mat& portrait();

/// Paints a grey head, whose face is centred, as an oval that fades into the frame.
void paste_head(cv::Mat& frame, const cv::Mat& head, cv::Point centre);

/// A plain frame with the portrait at each centre, multiplied in size by `zoom`.
cv::Mat frame_with(cv::Size size, const std::vector<cv::Point>& centres, double zoom = 1);

}  // namespace agelens::testing
