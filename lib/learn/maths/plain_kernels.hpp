#pragma once

#include "learn/maths/kernel_solvers.hpp"
#include "recipe/features/filter_bank.hpp"

// The obvious way to compute what the fast kernels do: what tests compare them with, and what the
// benchmark times them beside.
namespace agelens::plain {

/// As lbp_codes(), by a loop over pixels and neighbours.
cv::Mat lbp_codes(const cv::Mat& grey, int radius);

/// As FilterBank::apply() on the whole picture, by cv::filter2D.
FilterBank::Responses filter(const cv::Mat& grey, const Matrix& filters);

/// As BsifFilters::codes().
cv::Mat bsif_codes(const cv::Mat& grey, const Matrix& filters);

/// The RBF machine of one output on each row of `inputs`, by svm_predict.
std::vector<float> predict(const Matrix& centres, float gamma, const Solution& solution,
                           const Matrix& inputs);

}  // namespace agelens::plain
