#pragma once

#include <memory>
#include <string>
#include <vector>

#include "detect/detection.hpp"
#include "image/luma.hpp"

namespace agelens {

/// The most faces that one frame or photo reports.
inline constexpr size_t kMaxFaces = 1000;

struct StillSettings {
  float threshold = 0.6F;
  float min_size = 24;  ///< Pixels.
};

/// Finds the faces of one picture, with no memory of others. One thread at a time.
class StillDetector {
 public:
  virtual ~StillDetector() = default;

  /// The faces, most confident first.
  virtual std::vector<Detection> detect(const Luma& picture, const StillSettings& settings) = 0;
};

/// `model` is "default", "haar" or the path of a `.finder.agm` file. Throws Error.
std::unique_ptr<StillDetector> make_still_detector(const std::string& model = "default");

/// The large, central face, which a portrait's label is about; null if there is none.
const Detection* subject_of(const std::vector<Detection>& faces, cv::Size picture);

}  // namespace agelens
