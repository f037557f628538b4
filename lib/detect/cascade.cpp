#include "detect/cascade.hpp"

#include <algorithm>

#include "model/store.hpp"

namespace agelens {
namespace {

constexpr int kSmallPhoto = 2'500'000;
constexpr std::string_view kFinderSuffix = ".finder.agm";
constexpr std::string_view kRefinerSuffix = ".refiner.agm";

Detection mean_of(const Detection& a, const Detection& b) {
  Detection mean{{(a.box.tl() + b.box.tl()) / 2, (a.box.br() + b.box.br()) / 2},
                 {},
                 sigmoid((logit(a.confidence) + logit(b.confidence)) / 2)};
  for (size_t i = 0; i < mean.landmarks.size(); ++i) {
    mean.landmarks[i] = (a.landmarks[i] + b.landmarks[i]) / 2;
  }
  return mean;
}

}  // namespace

float agreed_confidence(const Detection& proposal, const Detection& refined) {
  return sigmoid(0.7F * logit(refined.confidence) + logit(proposal.confidence));
}

float least_proposal(float threshold) {
  return 0.08F + 0.28F * threshold;
}

CascadeFiles CascadeFiles::locate(const std::string& model) {
  const std::filesystem::path finder = locate_model(model, std::string(kFinderSuffix));
  std::string stem = finder.string();
  if (stem.ends_with(kFinderSuffix)) stem.resize(stem.size() - kFinderSuffix.size());
  return {finder, stem.append(kRefinerSuffix)};
}

std::vector<Detection> Cascade::propose(const Luma& picture, float min_size, float threshold) {
  std::vector<Detection> proposals;
  pyramid_.shape(picture.size(), min_size);
  pyramid_.update(picture);
  for (const auto& [level, factor] : pyramid_.levels()) {
    finder_.scan(level, {{}, level.size()}, static_cast<float>(factor), threshold, proposals);
  }
  keep_best(proposals, Rivalry::kSamePlace, 4 * kMaxFaces);
  return proposals;
}

void Cascade::examine(const Luma& picture, const std::vector<Detection>& proposals,
                      const StillSettings& settings, std::vector<Detection>& faces) {
  for (const Detection& proposal : proposals) {
    const auto settles = [&](const Detection& face) {
      return face.confidence > 0.95F && same_face(face.box, proposal.box) &&
             face.box.area() > proposal.box.area() / 2;
    };
    if (size_of(proposal.box) < 0.7F * settings.min_size || std::ranges::any_of(faces, settles))
      continue;
    const Detection first = refiner_.refine(picture, proposal.box);
    if (agreed_confidence(proposal, first) < settings.threshold / 5) continue;
    // A still can afford a second, centred look, and a mirrored one.
    Detection face =
        mean_of(refiner_.refine(picture, first.box), refiner_.refine(picture, first.box, true));
    face.confidence = sigmoid((2 * logit(face.confidence) + logit(first.confidence)) / 3);
    face.confidence = agreed_confidence(proposal, face);
    if (face.confidence >= settings.threshold && size_of(face.box) >= 0.85F * settings.min_size) {
      faces.push_back(face);
    }
  }
}

std::vector<Detection> Cascade::detect(const Luma& picture, const StillSettings& settings) {
  std::vector<Detection> faces;
  const float least = least_proposal(settings.threshold);
  examine(picture, propose(picture, settings.min_size, least), settings, faces);
  // Hard faces are found at one scale and missed at the next, so small photos get those between.
  if (picture.size().area() <= kSmallPhoto) {
    examine(picture, propose(picture, settings.min_size / 2, least), settings, faces);
  }
  keep_best(faces, Rivalry::kSameFace, kMaxFaces);
  return faces;
}

}  // namespace agelens
