#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>

namespace agelens {

/// A JPEG, PNG, WebP, TIFF, BMP, GIF or binary PNM photo as upright 8-bit grey, whatever its name.
/// What is transparent becomes mid grey. A side may be kMaxSide pixels and the file 1 GiB.
/// Throws Error naming the file and the cause. Thread-safe.
cv::Mat read_photo(const std::filesystem::path& path);

/// Whether the name ends as those of photos do, in any letter case. Includes kinds that
/// `read_photo` refuses, so that a folder's photos are never passed over in silence.
bool named_as_photo(const std::filesystem::path& path);

}  // namespace agelens
