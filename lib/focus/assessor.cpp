#include "focus/assessor.hpp"

#include <algorithm>
#include <cmath>

#include "align/five_point.hpp"
#include "base/ramp.hpp"

namespace agelens {
namespace {

/// A face keeps its focus for this many seconds, unless it moves by most of its width.
constexpr double kKeep = 0.25;

}  // namespace

float quality_of(const Face& face, cv::Size frame) {
  const Landmarks& points = face.landmarks;
  const float eyes = frontal_eye_distance(points);
  if (!(eyes > 1)) return 0;
  const float size = std::sqrt(ramp(eyes, 5, 36));

  // A turned head carries its nose off the line from between the eyes to the mouth.
  const cv::Point2f brow = (points[0] + points[1]) / 2;
  const cv::Point2f axis = (points[3] + points[4]) / 2 - brow;
  const auto turn =
      static_cast<float>(std::abs(axis.cross(points[2] - brow)) / (cv::norm(axis) + 1e-3)) / eyes;
  // Seen from the side or behind, the eyes fall together, and there is little to read an age from.
  const float eyes_seen =
      ramp(static_cast<float>(cv::norm(points[1] - points[0])) / eyes, 0.35F, 0.6F);
  const float pose = (1 - 0.75F * ramp(turn, 0.1F, 0.5F)) * (0.1F + 0.9F * eyes_seen);

  const cv::Rect2f features = box_around(brow + axis / 3, {1.8F * eyes, 2 * eyes});
  const float inside =
      ramp((features & cv::Rect2f(cv::Rect({}, frame))).area() / features.area(), 0.6F, 1);
  const float focus = face.focus ? 0.35F + 0.65F * std::sqrt(face.focus->score / 100) : 1;
  // What stays doubtful is seldom a face: more often a neck, an ear or a pattern.
  const float sure =
      ramp(face.confidence, 0.2F, 0.5F) * (0.05F + 0.95F * ramp(face.confidence, 0.72F, 0.95F));
  return size * pose * inside * focus * sure;
}

void Assessor::assess(const Luma& frame, FrameRecord& record) {
  forget_ended(measured_, record);
  for (Face& face : record.faces) {
    const auto [entry, is_new] = measured_.try_emplace(face.track);
    Measured& measured = entry->second;
    if (is_new || std::abs(record.clock - measured.clock) >= kKeep ||
        overlap(measured.box, face.box) < 0.25F) {
      measured = {model_->measure(frame, face.landmarks), face.box, record.clock};
    }
    face.focus = measured.focus;
    face.quality = quality_of(face, frame.size());
  }
}

}  // namespace agelens
