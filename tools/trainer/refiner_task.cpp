#include <fmt/core.h>

#include <algorithm>

#include "detect/cascade.hpp"
#include "learn/degrade.hpp"
#include "photos.hpp"

namespace agelens::trainer {
namespace {

constexpr int kSide = Refiner::kSide;

/// Whether a box is far enough from every face to count as none.
bool is_clear(const Photo& photo, const cv::Rect2f& box) {
  return std::ranges::none_of(
      photo.faces, [&](const LabelledFace& face) { return overlap(face.box, box) > 0.2F; });
}

cv::Rect2f jittered(const cv::Rect2f& box, float shift, float zoom, cv::RNG& random) {
  const auto bounded = [&](float sigma) {
    return std::clamp(normal(random, sigma), -2.2F * sigma, 2.2F * sigma);
  };
  const cv::Point2f offset(bounded(shift), bounded(shift));
  return box_around(centre_of(box) + offset * size_of(box), box.size() * std::exp(bounded(zoom)));
}

class RefinerTask : public Task {
 public:
  explicit RefinerTask(const Sources& sources)
      : data_(sources, 2),
        faces_{faces_of(data_, Split::kTrain, 20), faces_of(data_, Split::kHeldOut, 20)} {
    if (sources.detector.empty()) return;
    Cascade cascade(CascadeFiles::locate(sources.detector));
    for (size_t i = 0; i < data_.scenes.size(); ++i)
      mine(cascade, data_.scenes[i], DetectionData::split_of(i));
    for (const Photo& photo : data_.backgrounds) mine(cascade, photo, Split::kTrain);
    fmt::print("{} faces, {} false finds\n", faces_[0].size(), false_finds_[0].size());
  }

  [[nodiscard]] Design design() const override {
    return {.kind = "refiner",
            .loss = Loss::kRefiner,
            .side = kSide,
            .targets = refiner_target::kSize,
            .packing = {.block = 2, .margin = 2},
            .wirings = {{.outputs = 16, .padding = 0},
                        {.outputs = 32, .stride = 2, .source = 0},
                        {.outputs = 32, .source = 1, .skip = 1},
                        {.outputs = 64, .stride = 2, .source = 2},
                        {.outputs = 64, .source = 3, .skip = 3},
                        {.outputs = 96, .stride = 2, .source = 4},
                        {.outputs = 96, .source = 5, .skip = 5},
                        {.outputs = 128, .padding = 0, .source = 6},
                        {.outputs = Refiner::kOutputs, .kernel = 1, .padding = 0, .source = 7}}};
  }

  void draw(Split split, cv::RNG& random, cv::Mat& patch, std::span<float> target) const override {
    const bool is_face = chance(random, 0.5F);
    const Place chosen = is_face ? any_face(split, random) : any_other(split, random);
    const bool far = chance(random, 0.3F);
    const cv::Rect2f guess =
        is_face ? jittered(chosen.face.box, far ? 0.13F : 0.05F, far ? 0.17F : 0.08F, random)
                : jittered(chosen.face.box, 0.04F, 0.06F, random);
    const float turn = normal(random, chance(random, 0.2F) ? 0.35F : 0.08F);
    const Placement place = perturbed(
        Placement::around(centre_of(guess), patch.size(), size_of(guess) / Refiner::kFace, turn),
        patch.size(), 0.08F, random);
    crop(Luma::of(chosen.photo->grey), place, patch);
    degrade_at_random(patch, place.scale() < 1 ? 0.1F : 0.35F, 2.2F, random);
    normalise(patch);
    if (is_face) describe(chosen.face, place, target);
  }

 private:
  /// Keeps the finder's false proposals, weighted by how far they fool both networks.
  void mine(Cascade& cascade, const Photo& photo, Split split) {
    const Luma luma = Luma::of(photo.grey);
    for (const Detection& proposal : cascade.propose(luma, 24, 0.15F)) {
      if (!is_clear(photo, proposal.box)) continue;
      const Detection refined = cascade.refiner().refine(luma, proposal.box);
      if (!is_clear(photo, refined.box)) continue;
      false_finds_[static_cast<int>(split)].add(
          {&photo, {proposal.box}}, proposal.confidence / 2 + std::min(refined.confidence, 0.6F));
    }
  }

  Place any_face(Split split, cv::RNG& random) const {
    if (split == Split::kHeldOut || chance(random, 0.88F))
      return faces_[static_cast<int>(split)].draw(random);
    const Photo& portrait = any_of(data_.portraits, random);
    return {&portrait, portrait.faces[0]};
  }

  Place any_other(Split split, cv::RNG& random) const {
    const Urn<Place>& mined = false_finds_[static_cast<int>(split)];
    if (mined.size() > 0 && chance(random, 0.85F)) return mined.draw(random);
    // What a track meets when its face has gone: the surroundings of a face, or anything.
    while (true) {
      Place place = any_face(split, random);
      place.face.box = jittered(place.face.box, 0.8F, 0.5F, random);
      if (chance(random, 0.5F)) {
        if (chance(random, 0.5F)) place.photo = &any_of(data_.backgrounds, random);
        place.face.box = box_around(anywhere(place.photo->grey.size(), random),
                                    cv::Size2f(0.8F, 1) * log_uniform(random, 20, 200));
      }
      if (is_clear(*place.photo, place.face.box)) return place;
    }
  }

  static void describe(const LabelledFace& face, const Placement& place, std::span<float> target) {
    const auto put = [&](size_t index, cv::Point2f point) {
      const cv::Point2f offset =
          (place.to_crop(point) - cv::Point2f(kSide, kSide) / 2) / Refiner::kFace;
      target[index] = offset.x;
      target[index + 1] = offset.y;
    };
    const cv::Rect2f box = to_crop(place, face.box);
    target[refiner_target::kIsFace] = 1;
    put(refiner_target::kBox, centre_of(face.box));
    target[refiner_target::kBox + 2] = std::log(box.width / Refiner::kFace);
    target[refiner_target::kBox + 3] = std::log(box.height / Refiner::kFace);
    if (!face.has_landmarks) return;
    target[refiner_target::kHasLandmarks] = 1;
    Landmarks landmarks = face.landmarks;
    if (place.across.cross(place.down) < 0) swap_sides(landmarks);
    for (size_t i = 0; i < landmarks.size(); ++i)
      put(refiner_target::kLandmarks + 2 * i, landmarks[i]);
  }

  DetectionData data_;
  std::array<Urn<Place>, 2> faces_;
  std::array<Urn<Place>, 2> false_finds_;
};

}  // namespace

std::unique_ptr<Task> make_refiner_task(const Sources& sources) {
  return std::make_unique<RefinerTask>(sources);
}

}  // namespace agelens::trainer
