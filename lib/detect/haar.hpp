#pragma once

#include <filesystem>
#include <memory>

#include "detect/still_detector.hpp"

namespace agelens {

/// One of OpenCV's Haar cascades of upright features. It is run here because OpenCV's objdetect
/// module would load its dnn, calib3d and protobuf into every program that uses the plugin.
class HaarCascade {
 public:
  struct Find {
    cv::Rect2f box;
    int windows;  ///< How many overlapping windows passed every stage.
  };

  /// `name` is as in haarcascade_NAME.xml. Throws Error.
  explicit HaarCascade(const std::string& name);

  static std::filesystem::path locate(const std::string& name);

  /// The finds of widths from `smallest` to `largest` within `area`, most windows first.
  [[nodiscard]] std::vector<Find> search(const Luma& picture, cv::Rect2f area, float smallest,
                                         float largest) const;

  struct Rules;

 private:
  std::shared_ptr<const Rules> rules_;
};

/// The main paper's detector: a face cascade, then an eye cascade within each face. The nose and
/// mouth are placed from the eyes.
class HaarDetector : public StillDetector {
 public:
  std::vector<Detection> detect(const Luma& picture, const StillSettings& settings) override;

 private:
  [[nodiscard]] Landmarks landmarks_in(const Luma& picture, const cv::Rect2f& box) const;

  HaarCascade faces_{"frontalface_alt2"};
  HaarCascade eyes_{"eye"};
};

}  // namespace agelens
