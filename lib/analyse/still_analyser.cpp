#include "analyse/still_analyser.hpp"

#include "focus/assessor.hpp"
#include "smooth/ager.hpp"

namespace agelens {

StillAnalyser::StillAnalyser(const std::string& age_model, const std::string& detector)
    : detector_(make_still_detector(detector)),
      focus_(FocusModel::load()),
      estimator_(AgeModel::load(age_model)->estimator()) {}

FrameRecord StillAnalyser::analyse(const Luma& picture, const StillSettings& settings,
                                   float age_limit) {
  FrameRecord record{.width = picture.width, .height = picture.height};
  for (const Detection& found : detector_->detect(picture, settings)) {
    Face face{found, record.faces.size() + 1};
    face.box &= cv::Rect2f(cv::Rect({}, picture.size()));
    if (face.box.width < 1 || face.box.height < 1) continue;
    face.focus = focus_->measure(picture, face.landmarks);
    face.quality = quality_of(face, picture.size());
    if (*face.quality > 0) {
      const AgeReading reading = estimator_->read(picture, face, Effort::kStill);
      if (!estimator_->sees_no_face(reading, face))
        face.age = published(reading, reading.years(), 1, age_limit);
    }
    record.faces.push_back(face);
  }
  return record;
}

}  // namespace agelens
