#include "detect/refiner.hpp"

#include <algorithm>

#include "model/store.hpp"

namespace agelens {
namespace {

std::shared_ptr<const nn::Engine> build(const ModelFile& file, int side) {
  nn::Network network = nn::Network::from(file);
  network.expect({side, side}, {1, 1}, Refiner::kOutputs);
  return std::make_shared<nn::Engine>(std::move(network));
}

}  // namespace

Refiner::Refiner(const std::filesystem::path& model, const Framing& framing)
    : framing_(framing),
      runner_(shared_model<nn::Engine>(
          model, framing.kind, [&](const ModelFile& file) { return build(file, framing.side); })),
      patch_(framing.side, framing.side, CV_8U) {
  runner_.prepare(patch_.size());
}

Detection Refiner::refine(const Luma& frame, const cv::Rect2f& guess, float radians,
                          bool mirrored) {
  const Placement direct = framing_.around(guess, radians);
  const Placement place = mirrored ? direct.mirrored(framing_.side) : direct;
  crop(frame, place, patch_);
  normalise(patch_);
  const auto* out = runner_.run(patch_).ptr<float>();
  const auto bounded = [&](size_t index) { return std::clamp(out[index], -1.5F, 1.5F); };
  const auto point = [&](size_t index) {
    return place.to_frame(cv::Point2f(bounded(index), bounded(index + 1)) * framing_.face +
                          cv::Point2f(cv::Point(patch_.size())) / 2);
  };
  // The box stays upright, so that of a face on its side is wider than tall.
  const float sideways = std::sin(radians) * std::sin(radians);
  const cv::Size2f size(std::exp(std::lerp(bounded(3), bounded(4), sideways)),
                        std::exp(std::lerp(bounded(4), bounded(3), sideways)));
  Detection face{box_around(point(1), size * size_of(guess)), {}, sigmoid(out[0])};
  for (size_t i = 0; i < face.landmarks.size(); ++i) face.landmarks[i] = point(5 + 2 * i);
  if (mirrored) swap_sides(face.landmarks);
  return face;
}

}  // namespace agelens
