#pragma once

#include <map>

#include "focus/focus_model.hpp"

namespace agelens {

/// Gives the faces of one stream their focus and quality. One thread at a time.
class Assessor {
 public:
  explicit Assessor(const std::string& model = "default") : model_(FocusModel::load(model)) {}

  /// Sets each face's `focus` and `quality`, and forgets tracks that are not `live`.
  void assess(const Luma& frame, FrameRecord& record);

  void reset() { measured_.clear(); }

 private:
  struct Measured {
    Focus focus;
    cv::Rect2f box;
    double clock;
  };
  std::shared_ptr<const FocusModel> model_;
  std::map<TrackId, Measured> measured_;
};

/// From the face's size, pose, confidence, share inside the frame and, if it has one, focus.
float quality_of(const Face& face, cv::Size frame);

}  // namespace agelens
