#include "photo/read_photo.hpp"

#include <opencv2/imgcodecs.hpp>

#include "base/error.hpp"

namespace agelens {

cv::Mat read_photo(const std::filesystem::path& path) {
  cv::Mat grey = cv::imread(path, cv::IMREAD_GRAYSCALE);
  if (grey.empty()) throw Error(path.string() + ": cannot be read as a picture");
  return grey;
}

}  // namespace agelens
