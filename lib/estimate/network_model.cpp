#include "estimate/network_model.hpp"

#include <algorithm>
#include <list>
#include <numeric>

#include "align/five_point.hpp"
#include "base/error.hpp"
#include "model/model_file.hpp"

namespace agelens {

class NetworkModel::Estimator : public AgeEstimator {
 public:
  explicit Estimator(std::shared_ptr<const NetworkModel> model)
      : model_(std::move(model)), patch_(model_->side_, model_->side_, CV_8U) {
    for (const auto& engine : model_->engines_)
      runners_.emplace_back(engine).prepare(patch_.size());
  }

  AgeReading read(const Luma& frame, const Detection& face, Effort effort) override {
    const Placement place = align_five_points(face.landmarks, patch_.cols);
    Probabilities probabilities{};
    if (effort == Effort::kStill) {
      for (const Placement& view : {place, place.mirrored(patch_.cols)}) {
        cut(frame, view);
        for (nn::Runner& runner : runners_)
          add_belief(runner, 0.5F / static_cast<float>(runners_.size()), probabilities);
      }
    } else {
      const bool mirrored = effort == Effort::kMirroredFrame;
      cut(frame, mirrored ? place.mirrored(patch_.cols) : place);
      add_belief(mirrored ? runners_.back() : runners_.front(), 1, probabilities);
    }
    return AgeReading::of_distribution(probabilities).widened(model_->widen_[0], model_->widen_[1]);
  }

  /// The detector has doubts, and the network cannot tell a toddler from an adult: this is how the
  /// back of a head reads.
  [[nodiscard]] bool sees_no_face(const AgeReading& reading, const Detection& face) const override {
    return face.confidence < 0.97F && reading.high() > 4 * (reading.low() + 3);
  }

 private:
  using Probabilities = std::array<float, kAges>;

  void cut(const Luma& frame, const Placement& place) {
    crop(frame, place, patch_);
    normalise(patch_);
  }

  /// Adds what the network makes of the patch, scaled to sum to `share`.
  void add_belief(nn::Runner& runner, float share, Probabilities& probabilities) {
    const std::span logits(runner.run(patch_).ptr<float>(), kAges);
    const float highest = std::ranges::max(logits);
    for (float& logit : logits) logit = std::exp(logit - highest);
    const float gain = share / std::reduce(logits.begin(), logits.end());
    for (int age = 0; age < kAges; ++age) probabilities[age] += gain * logits[age];
  }

  std::shared_ptr<const NetworkModel> model_;
  std::list<nn::Runner> runners_;
  cv::Mat patch_;
};

std::vector<std::string> NetworkModel::networks_of(const ModelFile& file) {
  if (file.info.contains(std::string(kMirror) + "layers")) return {"", kMirror};
  return {""};
}

NetworkModel::NetworkModel(const ModelFile& file)
    : side_(file.info.at("side")), widen_(file.info.at("widen")) {
  const auto sound = [](float factor) { return factor > 0 && factor < 100; };
  if (side_ < 16 || side_ > 256 || !std::ranges::all_of(widen_, sound)) {
    throw Error("its crop or calibration is out of range");
  }
  for (const std::string& prefix : networks_of(file)) {
    engines_.push_back(std::make_shared<nn::Engine>(nn::Network::from(file, prefix)));
    engines_.back()->network().expect({side_, side_}, {1, 1}, kAges);
  }
}

std::unique_ptr<AgeEstimator> NetworkModel::estimator() const {
  return std::make_unique<Estimator>(
      std::static_pointer_cast<const NetworkModel>(shared_from_this()));
}

}  // namespace agelens
