#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "detect/refiner.hpp"

namespace agelens {

/// The files of a detection model: NAME.finder.agm and, beside it, NAME.refiner.agm and
/// NAME.verifier.agm.
struct DetectorFiles {
  std::filesystem::path finder;
  std::filesystem::path refiner;
  std::filesystem::path verifier;

  /// `model` is a shipped name or the finder's path. Throws Error.
  static DetectorFiles locate(const std::string& model);
};

/// One confidence from the finder's and the refiner's, which err in different places.
float agreed_confidence(const Detection& proposal, const Detection& refined);

/// The finder's confidence below which a proposal seldom ends as a face of that threshold.
float least_proposal(float threshold);

/// Decides whether a place holds a face, and where exactly. The cheap refiner looks first, and the
/// verifier only at what is still in question.
class Examiner {
 public:
  /// A still can afford further looks, mirrored and zoomed.
  enum class Care : uint8_t { kFrame, kStill };

  explicit Examiner(const DetectorFiles& files)
      : refiner_(files.refiner, kRefiner), verifier_(files.verifier, kVerifier) {}

  /// What a proposal of the finder turns out to be. Gives up early on one far below `threshold`,
  /// and on one that is clearly among the faces already `known`.
  Detection examine(const Luma& frame, const Detection& proposal, float threshold, Care care,
                    std::span<const Detection> known);

  /// Where a face is now that was expected there.
  Detection revisit(const Luma& frame, const Detection& expected);

  /// The runs of either network so far.
  [[nodiscard]] uint64_t looks() const { return looks_; }

 private:
  Detection look(Refiner& network, const Luma& frame, const Detection& guess,
                 bool mirrored = false);

  Refiner refiner_;
  Refiner verifier_;
  uint64_t looks_ = 0;
};

}  // namespace agelens
