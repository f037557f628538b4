#pragma once

#include <span>

#include "recipe/stored.hpp"

namespace agelens {

/// The `count` directions along which the centred rows are most independent, as rows: whitening by
/// PCA, then symmetric FastICA with tanh.
Matrix independent_components(const Matrix& centred, int count);

/// Eight BSIF filters of that size, learnt from random patches of 8-bit pictures.
Matrix fit_bsif(std::span<const cv::Mat> pictures, int side);

}  // namespace agelens
