#include "detect/cascade.hpp"

#include <algorithm>

namespace agelens {
namespace {

constexpr int kSmallPhoto = 2'500'000;

/// The larger the photo, the more places in it look like a face by chance. In log-odds.
float prior_of(cv::Size photo) {
  return std::clamp(0.45F * std::log(7e5F / static_cast<float>(photo.area())), -1.5F, 0.5F);
}

/// Proposals from a mirrored copy that is `scale` times smaller, which need not be a whole number.
std::vector<Detection> propose_mirrored(Finder& finder, const Luma& picture, float scale,
                                        float threshold) {
  const cv::Size size = cv::Size2f(picture.size()) / scale;
  if (size.empty()) return {};
  const Placement place =
      Placement::around(cv::Point2f(cv::Point(picture.size())) / 2, size, scale, 0)
          .mirrored(size.width);
  cv::Mat copy(size, CV_8U);
  crop(picture, place, copy);
  std::vector<Detection> proposals = propose(finder, Luma::of(copy), Finder::kSmallest, threshold);
  for (Detection& proposal : proposals)
    proposal.box = box_around(place.to_frame(centre_of(proposal.box)), proposal.box.size() * scale);
  return proposals;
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

void Cascade::examine(const Luma& picture, const std::vector<Detection>& proposals,
                      const StillSettings& settings, std::vector<Detection>& faces) {
  for (const Detection& proposal : proposals) {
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
  const float least = least_proposal(settings.threshold);
  examine(picture, propose(finder_, picture, settings.min_size, least), settings, faces);
  // Hard faces are found at one scale and missed at the next, so small photos get those between.
  if (picture.size().area() <= kSmallPhoto) {
    const float finer = settings.min_size / 2;
    examine(picture, propose(finder_, picture, finer, least), settings, faces);
    const float unit = std::max(1.0F, finer / (Finder::kSmallest + 2));
    for (const float scale : {1.41F, 2.36F})
      examine(picture, propose_mirrored(finder_, picture, unit * scale, least), settings, faces);
  }
  keep_best(faces, Rivalry::kSameFace, kMaxFaces);
  return faces;
}

}  // namespace agelens
