#pragma once

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <opencv2/core/mat.hpp>
#include <string>
#include <string_view>

namespace agelens {

/// The contents of an `.agm` file: the one container for every model and gallery.
/// docs/models.md gives the layout.
struct ModelFile {
  static constexpr uint32_t kVersion = 1;
  static constexpr size_t kMaxBytes = size_t{256} << 20;

  std::string kind;  ///< "finder", "refiner", "age", ...
  nlohmann::json info = nlohmann::json::object();
  std::map<std::string, cv::Mat> arrays;  ///< Two-dimensional, one channel, finite.

  /// The array of that name. Throws Error unless it has that type and size; -1 takes any size.
  [[nodiscard]] const cv::Mat& array(const std::string& name, int type, int rows = -1,
                                     int columns = -1) const;

  [[nodiscard]] std::string to_bytes() const;
  /// Throws Error with the cause.
  static ModelFile from_bytes(std::string_view bytes);

  void save(const std::filesystem::path& path) const;
};

}  // namespace agelens
