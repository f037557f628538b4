#pragma once

#include <algorithm>
#include <string>

#include "detect/finder.hpp"
#include "detect/pyramid.hpp"
#include "detect/refiner.hpp"
#include "detect/still_detector.hpp"

namespace agelens {

/// The files of a detection model: NAME.finder.agm and, beside it, NAME.refiner.agm.
struct CascadeFiles {
  std::filesystem::path finder;
  std::filesystem::path refiner;

  /// `model` is a shipped name or the finder's path. Throws Error.
  static CascadeFiles locate(const std::string& model);
};

/// The inverse of sigmoid, kept finite.
inline float logit(float probability) {
  const float bounded = std::clamp(probability, 1e-6F, 1 - 1e-6F);
  return std::log(bounded / (1 - bounded));
}

/// One confidence from the two networks', which err in different places.
float agreed_confidence(const Detection& proposal, const Detection& refined);

/// The finder's confidence below which a proposal seldom reaches that agreed one.
float least_proposal(float threshold);

/// The finder proposes; the refiner decides and places.
class Cascade : public StillDetector {
 public:
  explicit Cascade(const CascadeFiles& files)
      : finder_(files.finder), refiner_(files.refiner, kRefiner) {}

  std::vector<Detection> detect(const Luma& picture, const StillSettings& settings) override;

  /// The finder's proposals alone, over all sizes from `min_size`.
  std::vector<Detection> propose(const Luma& picture, float min_size, float threshold);

  Refiner& refiner() { return refiner_; }

 private:
  /// Appends those of the proposals that are faces.
  void examine(const Luma& picture, const std::vector<Detection>& proposals,
               const StillSettings& settings, std::vector<Detection>& faces);

  Finder finder_;
  Refiner refiner_;
  Pyramid pyramid_;
};

}  // namespace agelens
