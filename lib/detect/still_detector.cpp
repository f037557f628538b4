#include "detect/still_detector.hpp"

#include <algorithm>

#include "detect/cascade.hpp"
#include "detect/haar.hpp"

namespace agelens {

std::unique_ptr<StillDetector> make_still_detector(const std::string& model) {
  if (model == "haar") return std::make_unique<HaarDetector>();
  return std::make_unique<Cascade>(DetectorFiles::locate(model));
}

const Detection* subject_of(const std::vector<Detection>& faces, cv::Size picture) {
  const auto prominence = [&](const Detection& face) {
    return face.box.width - cv::norm(centre_of(face.box) - cv::Point2f(cv::Point(picture)) / 2);
  };
  return faces.empty() ? nullptr : &*std::ranges::max_element(faces, {}, prominence);
}

}  // namespace agelens
