#pragma once

#include "detect/examiner.hpp"
#include "detect/finder.hpp"
#include "detect/pyramid.hpp"
#include "detect/still_detector.hpp"

namespace agelens {

/// The finder's proposals over a whole picture, for all sizes of face from `min_size`.
std::vector<Detection> propose(Finder& finder, const Luma& picture, float min_size,
                               float threshold);

/// The networks' detector for stills: the finder proposes, and the examiner decides and places.
class Cascade : public StillDetector {
 public:
  explicit Cascade(const DetectorFiles& files) : finder_(files.finder), examiner_(files) {}

  std::vector<Detection> detect(const Luma& picture, const StillSettings& settings) override;

 private:
  /// Appends the faces among the proposals that are not yet settled.
  void examine(const Luma& picture, const std::vector<Detection>& proposals,
               const StillSettings& settings, std::vector<Detection>& faces);

  Finder finder_;
  Examiner examiner_;
};

}  // namespace agelens
