#include "detect/cascade.hpp"

#include <algorithm>

namespace agelens {
namespace {

constexpr int kSmallPhoto = 2'500'000;

/// The larger the photo, the more places in it look like a face by chance. In log-odds.
float prior_of(cv::Size photo) {
  return std::clamp(0.45F * std::log(7e5F / static_cast<float>(photo.area())), -1.5F, 0.5F);
}

}  // namespace

std::vector<Detection> propose(Finder& finder, const Luma& picture, float min_size,
                               float threshold) {
  Pyramid pyramid;
  pyramid.shape(picture.size(), min_size);
  pyramid.update(picture);
  std::vector<Detection> proposals;
  for (const auto& [level, factor] : pyramid.levels()) {
    finder.scan(level, {{}, level.size()}, static_cast<float>(factor), threshold, proposals);
  }
  keep_best(proposals, Rivalry::kSamePlace, 4 * kMaxFaces);
  return proposals;
}

void Cascade::search(const Luma& picture, float from_size, const StillSettings& settings,
                     std::vector<Detection>& faces) {
  for (const Detection& proposal :
       propose(finder_, picture, from_size, least_proposal(settings.threshold))) {
    const auto settles = [&](const Detection& face) {
      return face.confidence > 0.95F && same_face(face.box, proposal.box) &&
             face.box.area() > proposal.box.area() / 2;
    };
    if (size_of(proposal.box) < 0.7F * settings.min_size || std::ranges::any_of(faces, settles))
      continue;
    Detection face =
        examiner_.examine(picture, proposal, settings.threshold, Examiner::Care::kStill, {});
    face.confidence = sigmoid(logit(face.confidence) + prior_of(picture.size()));
    if (face.confidence >= settings.threshold && size_of(face.box) >= 0.85F * settings.min_size) {
      faces.push_back(face);
    }
  }
}

std::vector<Detection> Cascade::detect(const Luma& picture, const StillSettings& settings) {
  std::vector<Detection> faces;
  search(picture, settings.min_size, settings, faces);
  // Hard faces are found at one scale and missed at the next, so small photos get those between.
  if (picture.size().area() <= kSmallPhoto) search(picture, settings.min_size / 2, settings, faces);
  keep_best(faces, Rivalry::kSameFace, kMaxFaces);
  return faces;
}

}  // namespace agelens
