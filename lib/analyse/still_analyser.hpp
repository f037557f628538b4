#pragma once

#include "detect/still_detector.hpp"
#include "estimate/estimator.hpp"
#include "focus/focus_model.hpp"
#include "record/record.hpp"

namespace agelens {

/// All stages for single photos. One thread at a time; several share their models.
class StillAnalyser {
 public:
  /// Throws Error.
  explicit StillAnalyser(const std::string& age_model = "default",
                         const std::string& detector = "default");

  /// `age_limit` is in years; 0 is none. The record's `source` is left to the caller.
  FrameRecord analyse(const Luma& picture, const StillSettings& settings, float age_limit);

 private:
  std::unique_ptr<StillDetector> detector_;
  std::shared_ptr<const FocusModel> focus_;
  std::unique_ptr<AgeEstimator> estimator_;
};

}  // namespace agelens
