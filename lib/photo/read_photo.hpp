#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>

namespace agelens {

/// A photo as upright 8-bit grey. Throws Error naming the file and the cause.
cv::Mat read_photo(const std::filesystem::path& path);

}  // namespace agelens
