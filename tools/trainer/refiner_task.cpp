#include <fmt/core.h>

#include <algorithm>

#include "augment.hpp"
#include "detect/cascade.hpp"
#include "learn/degrade.hpp"
#include "photos.hpp"

namespace agelens::trainer {
namespace {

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

const std::vector<nn::Wiring> kRefinerWirings = {
    {.outputs = 16, .padding = 0},
    {.outputs = 32, .stride = 2, .source = 0},
    {.outputs = 32, .source = 1, .skip = 1},
    {.outputs = 64, .stride = 2, .source = 2},
    {.outputs = 64, .source = 3, .skip = 3},
    {.outputs = 96, .stride = 2, .source = 4},
    {.outputs = 96, .source = 5, .skip = 5},
    {.outputs = 128, .padding = 0, .source = 6},
    {.outputs = Refiner::kOutputs, .kernel = 1, .padding = 0, .source = 7}};

const std::vector<nn::Wiring> kVerifierWirings = {
    {.outputs = 32, .kernel = 2, .padding = 0},
    {.outputs = 32, .source = 0, .skip = 0},
    {.outputs = 64, .stride = 2, .source = 1},
    {.outputs = 64, .source = 2, .skip = 2},
    {.outputs = 96, .stride = 2, .source = 3},
    {.outputs = 96, .source = 4},
    {.outputs = 96, .source = 5, .skip = 4},
    {.outputs = 128, .stride = 2, .source = 6},
    {.outputs = 160, .padding = 0, .source = 7},
    {.outputs = Refiner::kOutputs, .kernel = 1, .padding = 0, .source = 8}};

/// A place, and the box with which an earlier stage pointed at it.
struct Find {
  Place place;
  cv::Rect2f guess;
};

/// Trains the refiner on what the finder proposes, or the verifier on what the refiner passes on.
class RefinerTask : public Task {
 public:
  RefinerTask(const Sources& sources, const Framing& framing)
      : framing_(framing),
        verifies_(framing.side == kVerifier.side),
        data_(sources, 2),
        faces_{faces_of(data_, Split::kTrain, 20), faces_of(data_, Split::kHeldOut, 20)} {
    if (sources.detector.empty()) return;
    const DetectorFiles files = DetectorFiles::locate(sources.detector);
    Finder finder(files.finder);
    Refiner refiner(files.refiner, kRefiner);
    for (size_t i = 0; i < data_.scenes.size(); ++i)
      mine(finder, refiner, data_.scenes[i], DetectionData::split_of(i));
    for (const Photo& photo : data_.backgrounds) mine(finder, refiner, photo, Split::kTrain);
    fmt::print("{} faces, {} true finds, {} false finds\n", faces_[0].size(), true_finds_[0].size(),
               false_finds_[0].size());
  }

  [[nodiscard]] Design design() const override {
    return {.kind = framing_.kind,
            .loss = Loss::kRefiner,
            .side = framing_.side,
            .targets = refiner_target::kSize,
            .packing = {.block = verifies_ ? 4 : 2, .margin = 2},
            .wirings = verifies_ ? kVerifierWirings : kRefinerWirings};
  }

  void draw(Ticket ticket, cv::Mat& patch, std::span<float> target) const override {
    cv::RNG random = ticket.dice();
    const bool is_face = chance(random, 0.5F);
    const auto [chosen, guess] =
        is_face ? any_true(ticket.split, random) : any_false(ticket.split, random);
    const float turn = normal(random, chance(random, 0.2F) ? 0.35F : 0.08F);
    const Placement place = perturbed(framing_.around(jittered(guess, 0.05F, 0.08F, random), turn),
                                      patch.size(), 0.08F, random);
    crop(Luma::of(chosen.photo->grey), place, patch);
    const cv::Rect2f box = to_crop(place, is_face ? chosen.face.box : guess);
    if (chance(random, 0.08F)) cut_out(patch, box, random);
    if (chance(random, 0.1F)) shade(patch, random);
    degrade_at_random(patch, place.scale() < 1 ? 0.1F : 0.35F, 0.075F * framing_.face, random);
    const float in_view = chance(random, 0.08F) ? cut_off(patch, box, random) : 1;
    normalise(patch);
    // A track is to end when only hair or an ear is left of its face.
    if (is_face && in_view > 0.4F) describe(chosen.face, place, target);
  }

 private:
  /// Keeps the earlier stages' finds, weighted by how wrong they were about them.
  void mine(Finder& finder, Refiner& refiner, const Photo& photo, Split split) {
    const Luma luma = Luma::of(photo.grey);
    for (const Detection& proposal : propose(finder, luma, 24, 0.15F)) {
      const Detection refined = refiner.refine(luma, proposal.box);
      const cv::Rect2f guess = verifies_ ? refined.box : proposal.box;
      if (is_clear(photo, guess) && is_clear(photo, refined.box)) {
        // What both networks are sure of is mostly a face that nobody labelled.
        if (agreed_confidence(proposal, refined) > 0.93F) continue;
        const float fooled = verifies_
                                 ? std::min(agreed_confidence(proposal, refined), 0.6F)
                                 : proposal.confidence / 2 + std::min(refined.confidence, 0.6F);
        false_finds_[static_cast<int>(split)].add({{&photo, {}}, guess}, fooled);
        continue;
      }
      const LabelledFace& face = *std::ranges::max_element(
          photo.faces, {}, [&](const LabelledFace& other) { return overlap(other.box, guess); });
      if (const float fit = overlap(face.box, guess); fit > 0.3F && size_of(face.box) >= 20) {
        true_finds_[static_cast<int>(split)].add(
            {{&photo, face}, guess}, (1.1F - fit * refined.confidence) * weight_of(photo, face));
      }
    }
  }

  Place any_face(Split split, cv::RNG& random) const {
    if (split == Split::kHeldOut || chance(random, 0.8F))
      return faces_[static_cast<int>(split)].draw(random);
    const Photo& portrait = any_of(data_.portraits, random);
    return {&portrait, portrait.faces[0]};
  }

  Find any_true(Split split, cv::RNG& random) const {
    const Urn<Find>& mined = true_finds_[static_cast<int>(split)];
    if (mined.size() > 0 && chance(random, 0.35F)) return mined.draw(random);
    const Place place = any_face(split, random);
    return {place,
            chance(random, 0.3F) ? jittered(place.face.box, 0.12F, 0.15F, random) : place.face.box};
  }

  Find any_false(Split split, cv::RNG& random) const {
    const Urn<Find>& mined = false_finds_[static_cast<int>(split)];
    if (mined.size() > 0 && chance(random, 0.92F)) return mined.draw(random);
    // What a track meets when its face has gone: the surroundings of a face, or anything.
    while (true) {
      Place place = any_face(split, random);
      place.face.box = jittered(place.face.box, 0.8F, 0.5F, random);
      if (chance(random, 0.5F)) {
        if (chance(random, 0.5F)) place.photo = &any_of(data_.backgrounds, random);
        place.face.box = box_around(anywhere(place.photo->grey.size(), random),
                                    cv::Size2f(0.8F, 1) * log_uniform(random, 20, 200));
      }
      if (is_clear(*place.photo, place.face.box)) return {place, place.face.box};
    }
  }

  void describe(const LabelledFace& face, const Placement& place, std::span<float> target) const {
    const cv::Point2f middle = cv::Point2f(0.5F, 0.5F) * framing_.side;
    const auto put = [&](size_t index, cv::Point2f point) {
      const cv::Point2f offset = (place.to_crop(point) - middle) / framing_.face;
      target[index] = offset.x;
      target[index + 1] = offset.y;
    };
    const cv::Rect2f box = to_crop(place, face.box);
    target[refiner_target::kIsFace] = 1;
    put(refiner_target::kBox, centre_of(face.box));
    target[refiner_target::kBox + 2] = std::log(box.width / framing_.face);
    target[refiner_target::kBox + 3] = std::log(box.height / framing_.face);
    if (!face.has_landmarks) return;
    target[refiner_target::kHasLandmarks] = 1;
    Landmarks landmarks = face.landmarks;
    if (place.across.cross(place.down) < 0) swap_sides(landmarks);
    for (size_t i = 0; i < landmarks.size(); ++i)
      put(refiner_target::kLandmarks + 2 * i, landmarks[i]);
  }

  Framing framing_;
  bool verifies_;
  DetectionData data_;
  std::array<Urn<Place>, 2> faces_;
  std::array<Urn<Find>, 2> true_finds_;
  std::array<Urn<Find>, 2> false_finds_;
};

}  // namespace

std::unique_ptr<Task> make_refiner_task(const Sources& sources, const Framing& framing) {
  return std::make_unique<RefinerTask>(sources, framing);
}

}  // namespace agelens::trainer
