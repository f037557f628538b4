#pragma once

#include "nn/network.hpp"

namespace agelens::nn {

/// What Runner::run computes, in plain float loops and with no rounding between layers. Slow.
cv::Mat run_reference(const Network& network, const cv::Mat& picture);

}  // namespace agelens::nn
