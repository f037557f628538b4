#pragma once

#include <opencv2/core/mat.hpp>
#include <string>
#include <string_view>

namespace agelens {

/// `picture` is 8-bit grey or BGR; `quality` is 1 to 100. Throws Error.
std::string encode_jpeg(const cv::Mat& picture, int quality);

/// As upright 8-bit grey. Throws Error with the cause.
cv::Mat decode_jpeg(std::string_view bytes);

}  // namespace agelens
