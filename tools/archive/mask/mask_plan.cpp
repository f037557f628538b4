#include "archive/mask/mask_plan.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace agelens {
namespace {

constexpr double kTrackMargin = 1.0;  // Seconds covered before a track and after it.
constexpr double kDoubtMargin = 0.2;  // The same for a find that never became a track.
constexpr float kGrowth = 0.4F;       // Of a box's size, a second away from any sight.
constexpr size_t kSightsForSpeed = 6;

cv::Rect2f grown(const cv::Rect2f& box, double seconds) {
  return box_around(centre_of(box),
                    box.size() * (1 + kGrowth * static_cast<float>(std::min(seconds, 1.0))));
}

}  // namespace

void MaskPlan::observe(const FrameRecord& record) {
  const size_t frame = clocks_.size();
  clocks_.push_back(record.clock);
  for (const cv::Rect2f& box : record.doubtful) doubtful_.push_back({frame, box});
  for (const Face& face : record.faces) {
    Track& track = tracks_[face.track];
    const Verdict verdict =
        face.age && face.age->limit ? face.age->limit->verdict : Verdict::kUnsure;
    const int samples = face.age ? face.age->samples : track.samples;
    // Fewer samples mean that the track has passed to another person, and started afresh.
    track.suspect = track.suspect || verdict == Verdict::kUnder || samples < track.samples;
    track.samples = samples;
    track.over = verdict == Verdict::kOver;
    if (track.over && std::exchange(track.suspect, false)) track.vouched_from = track.sights.size();
    track.sights.push_back({frame, face.box});
  }
}

std::vector<size_t> MaskPlan::beyond(size_t frame, int direction, double seconds) const {
  constexpr size_t kMost = 500;  // Should the clock stand still.
  std::vector<size_t> frames;
  for (size_t at = frame + direction; at < clocks_.size() && frames.size() < kMost;
       at += direction) {
    if (frames.size() >= 2 && std::abs(clocks_[at] - clocks_[frame]) > seconds) break;
    frames.push_back(at);
  }
  return frames;
}

void MaskPlan::cover(std::span<const Sight> sights, Boxes& boxes) const {
  if (sights.empty()) return;
  const auto apart = [&](size_t a, size_t b) { return std::abs(clocks_[a] - clocks_[b]); };
  for (size_t i = 0; i < sights.size(); ++i) {
    const Sight& from = sights[i];
    const Sight& to = sights[std::min(i + 1, sights.size() - 1)];
    boxes[from.frame].push_back(from.box);
    for (size_t frame = from.frame + 1; frame < to.frame; ++frame) {
      boxes[frame].push_back(from.box | to.box);
    }
  }
  // Beyond its ends the face may have stood still, or moved as it did there.
  const auto extend = [&](const Sight& end, const Sight& inner, int direction) {
    const double span = std::max(apart(end.frame, inner.frame), 0.1);
    const cv::Point2f speed = (centre_of(end.box) - centre_of(inner.box)) / span;
    for (const size_t frame : beyond(end.frame, direction, kTrackMargin)) {
      const double seconds = apart(frame, end.frame);
      const cv::Rect2f still = grown(end.box, seconds);
      const cv::Point2f path = speed * std::min(seconds, kTrackMargin);
      const int steps = std::clamp(cvCeil(2 * cv::norm(path) / still.width), 1, 16);
      for (int step = 0; step <= steps; ++step) boxes[frame].push_back(still + path * step / steps);
    }
  };
  const size_t reach = std::min(kSightsForSpeed, sights.size() - 1);
  extend(sights.front(), sights[reach], -1);
  extend(sights.back(), sights[sights.size() - 1 - reach], 1);
}

MaskPlan::Boxes MaskPlan::boxes(const MaskRules& rules) const {
  Boxes covered(clocks_.size());
  Boxes visible(clocks_.size());
  for (const auto& [id, track] : tracks_) {
    const std::span sights(track.sights);
    size_t hidden = !rules.all && track.over ? track.vouched_from : sights.size();
    if (rules.keep.contains(id)) hidden = 0;
    if (rules.hide.contains(id)) hidden = sights.size();
    cover(sights.first(hidden), covered);
    for (const Sight& sight : sights.subspan(hidden)) visible[sight.frame].push_back(sight.box);
  }
  for (const Sight& doubt : doubtful_) {
    const auto cover_in = [&](size_t frame) {
      const auto explains = [&](const cv::Rect2f& face) { return overlap(face, doubt.box) > 0.5F; };
      if (std::ranges::none_of(visible[frame], explains)) covered[frame].push_back(doubt.box);
    };
    cover_in(doubt.frame);
    std::ranges::for_each(beyond(doubt.frame, -1, kDoubtMargin), cover_in);
    std::ranges::for_each(beyond(doubt.frame, 1, kDoubtMargin), cover_in);
  }
  return covered;
}

}  // namespace agelens
