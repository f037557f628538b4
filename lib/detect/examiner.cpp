#include "detect/examiner.hpp"

#include <algorithm>

#include "align/five_point.hpp"
#include "model/store.hpp"

namespace agelens {
namespace {

constexpr std::string_view kFinderSuffix = ".finder.agm";
/// In radians.
constexpr float kKnownLean = 0.2F;
constexpr float kMostLean = 1.6F;

Detection mean_of(const Detection& a, const Detection& b) {
  Detection mean{{(a.box.tl() + b.box.tl()) / 2, (a.box.br() + b.box.br()) / 2},
                 {},
                 sigmoid((logit(a.confidence) + logit(b.confidence)) / 2)};
  for (size_t i = 0; i < mean.landmarks.size(); ++i) {
    mean.landmarks[i] = (a.landmarks[i] + b.landmarks[i]) / 2;
  }
  return mean;
}

Detection zoomed(Detection face, float factor) {
  face.box = box_around(centre_of(face.box), face.box.size() * factor);
  return face;
}

}  // namespace

DetectorFiles DetectorFiles::locate(const std::string& model) {
  const std::filesystem::path finder = locate_model(model, std::string(kFinderSuffix));
  std::string stem = finder.string();
  if (stem.ends_with(kFinderSuffix)) stem.resize(stem.size() - kFinderSuffix.size());
  return {finder, stem + ".refiner.agm", stem + ".verifier.agm"};
}

float agreed_confidence(const Detection& proposal, const Detection& refined) {
  return sigmoid(0.7F * logit(refined.confidence) + logit(proposal.confidence));
}

float least_proposal(float threshold) {
  return 0.08F + 0.28F * threshold;
}

Detection Examiner::look(Refiner& network, const Luma& frame, const Detection& guess,
                         bool mirrored) {
  ++looks_;
  // The networks know a slight lean; the crop takes up the rest. No landmarks give no lean.
  const float roll = std::clamp(roll_of(guess.landmarks), -kMostLean, kMostLean);
  return network.refine(frame, guess.box, roll - std::clamp(roll, -kKnownLean, kKnownLean),
                        mirrored);
}

Detection Examiner::examine(const Luma& frame, const Detection& proposal, float threshold,
                            Care care, std::span<const Detection> known) {
  const auto is_known = [&](const cv::Rect2f& box) {
    return std::ranges::any_of(known, [&](const Detection& face) {
      return face.confidence > 0.95F && overlap(face.box, box) > 0.6F;
    });
  };
  if (is_known(proposal.box)) return {proposal.box};
  const Detection refined = look(refiner_, frame, proposal);
  if (agreed_confidence(proposal, refined) <= threshold / 4 || is_known(refined.box))
    return {refined.box};

  Detection face = look(verifier_, frame, refined);
  const auto overall = [&] {
    return sigmoid(0.85F * logit(face.confidence) + 0.35F * logit(refined.confidence) +
                   0.8F * logit(proposal.confidence));
  };
  if (care == Care::kStill && overall() > threshold / 3) {
    face = mean_of(face, look(verifier_, frame, face, true));
    if (overall() < 0.95F) {
      // Half-hidden and side-on faces get a different box from each framing.
      face = mean_of(face, mean_of(look(verifier_, frame, zoomed(face, 1.25F)),
                                   look(verifier_, frame, zoomed(face, 0.85F), true)));
    }
    // The refiner's finer grain places the landmarks as well, and errs elsewhere.
    face.landmarks = mean_of(face, look(refiner_, frame, face)).landmarks;
  }
  face.confidence = overall();
  return face;
}

Detection Examiner::revisit(const Luma& frame, const Detection& expected) {
  const Detection face = look(refiner_, frame, expected);
  if (face.confidence < 0.15F) return face;
  if (face.confidence > 0.9F) {
    // The refiner is most exact when the face is centred.
    return overlap(face.box, expected.box) < 0.62F ? look(refiner_, frame, face) : face;
  }
  Detection verified = look(verifier_, frame, face);
  verified.confidence = sigmoid(0.7F * logit(verified.confidence) + 0.3F * logit(face.confidence));
  return verified;
}

}  // namespace agelens
