#include "track/tracker.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

#include "base/ramp.hpp"
#include "detect/still_detector.hpp"

namespace agelens {
namespace {

/// A face that is out of sight is taken to slow down over this many seconds.
constexpr float kCoasting = 0.8F;

/// A source never reuses an id while the process lives, even when its pipeline is rebuilt.
TrackId next_id(const std::string& source) {
  static std::mutex mutex;
  static std::map<std::string, TrackId> issued;
  const std::scoped_lock lock(mutex);
  return ++issued[source];
}

float distance(cv::Point2f a, cv::Point2f b) {
  return static_cast<float>(cv::norm(a - b));
}

/// Lower is likelier; nothing if the sighting cannot be of this track.
std::optional<float> pairing_cost(const Track& track, const cv::Rect2f& expected,
                                  const Sighting& sighting, float threshold, float gap) {
  const float size = size_of(track.last.box);
  const cv::Point2f centre = centre_of(sighting.box);
  const float away = std::min(distance(centre, centre_of(expected)),
                              distance(centre, centre_of(track.last.box)) + 0.15F * size) /
                     size;
  if (away > std::min(0.55F + 2.5F * gap, 1.75F)) return {};
  const float zoom = std::abs(std::log(size_of(sighting.box) / size));
  const float similarity = track.last.appearance.similarity(sighting.appearance);
  // Holding on to a face takes less than finding it again.
  const float least_confidence = threshold * (track.lost || track.id == 0 ? 0.9F : 0.5F);
  // The longer the absence and the farther the jump, the more alike it must look.
  const float doubt =
      std::max(ramp(away, 0.3F, 0.9F), track.lost ? 0.6F * ramp(gap, 0.1F, 0.4F) : 0);
  const float least_similarity = 0.15F + 0.45F * doubt + 0.2F * ramp(away, 0.5F, 1.2F);
  if (zoom > 0.42F + 0.15F * std::min(gap, 1.0F) || sighting.confidence < least_confidence ||
      similarity < least_similarity) {
    return {};
  }
  return away + zoom + 2 * (1 - similarity) + (track.lost ? 0.3F : 0) + (track.id == 0 ? 0.5F : 0);
}

void absorb(Track& track, const Sighting& sighting, bool trusted, double clock) {
  const auto gap = static_cast<float>(clock - track.seen);
  const cv::Rect2f expected = track.expected(clock).box;
  const cv::Point2f centre = centre_of(sighting.box);
  const float surprise = distance(centre, centre_of(expected)) / size_of(expected);
  if (gap > 0) {
    const cv::Point2f measured = (centre - centre_of(track.last.box)) / gap;
    track.velocity += (measured - track.velocity) * std::min(1.0F, 0.2F + 3 * gap);
  }
  // Small differences are mostly the refiner's noise, and large ones motion.
  const float gain = trusted || track.lost ? 1 : std::min(1.0F, 0.5F + 5 * surprise);
  const float size_gain = trusted || track.lost ? 1 : std::min(1.0F, 0.4F + 4 * gap);
  track.last.box =
      box_around(centre_of(expected) + (centre - centre_of(expected)) * gain,
                 expected.size() + (sighting.box.size() - expected.size()) * size_gain);
  track.last.landmarks = sighting.landmarks;
  track.last.confidence += (sighting.confidence - track.last.confidence) * (track.lost ? 1 : 0.5F);
  track.last.appearance.blend(sighting.appearance, 0.5F * sighting.confidence);
  track.steady =
      !track.lost && track.sightings >= 2 && surprise < 0.25F && sighting.confidence > 0.7F;
  track.lost = false;
  track.seen = clock;
  ++track.sightings;
}

/// A clear face counts at once, and a doubtful one when it has lasted.
bool deserves_id(const Track& track, float threshold, double clock) {
  return track.last.confidence >= threshold + 0.7F * (1 - threshold) ||
         (track.last.confidence >= threshold && track.sightings >= 2 &&
          (track.sightings >= 3 || clock - track.born >= 0.06));
}

}  // namespace

Detection Track::expected(double clock) const {
  const auto gap = static_cast<float>(clock - seen);
  const cv::Point2f shift = velocity * (kCoasting * (1 - std::exp(-gap / kCoasting)));
  return shifted(last, shift);
}

void Tracker::match(std::span<const Sighting> sightings, float threshold, bool trusted,
                    double clock) {
  pairings_.clear();
  taken_.assign(sightings.size(), false);
  for (size_t t = 0; t < tracks_.size(); ++t) {
    const Track& track = tracks_[t];
    const cv::Rect2f expected = track.expected(clock).box;
    for (size_t s = 0; s < sightings.size(); ++s) {
      if (!track.due && !track.lost && same_face(expected, sightings[s].box)) taken_[s] = true;
      if (!track.due && !track.lost) continue;
      const auto gap = static_cast<float>(clock - track.seen);
      if (const auto cost = pairing_cost(track, expected, sightings[s], threshold, gap)) {
        pairings_.push_back({*cost, t, s});
      }
    }
  }
  std::ranges::sort(pairings_, {}, &Pairing::cost);
  for (Track& track : tracks_) track.due = track.due || track.lost;
  for (const Pairing& pairing : pairings_) {
    Track& track = tracks_[pairing.track];
    if (!track.due || taken_[pairing.sighting]) continue;
    absorb(track, sightings[pairing.sighting], trusted, clock);
    track.due = false;
    taken_[pairing.sighting] = true;
  }
}

void Tracker::update(std::span<const Sighting> sightings, float threshold, bool trusted,
                     FrameRecord& record) {
  const double clock = record.clock;
  const cv::Rect2f frame(cv::Rect(0, 0, record.width, record.height));
  std::erase_if(tracks_, [&](const Track& track) {
    const bool left = track.lost && !frame.contains(centre_of(track.expected(clock).box));
    return clock < track.seen || clock - track.seen > (left ? kPatience / 5 : kPatience);
  });

  match(sightings, trusted ? 0 : threshold, trusted, clock);
  for (Track& track : tracks_)
    track.lost = track.due || (track.expected(clock).box & frame).empty();
  std::erase_if(tracks_, [](const Track& track) { return track.lost && track.id == 0; });

  for (size_t s = 0; s < sightings.size(); ++s) {
    const Sighting& sighting = sightings[s];
    if (taken_[s] || (!trusted && sighting.confidence < threshold) ||
        (sighting.box & frame).empty())
      continue;
    if (tracks_.size() == 2 * kMaxFaces) break;
    tracks_.push_back({.last = sighting, .born = clock, .seen = clock, .sought = clock});
  }
  for (Track& track : tracks_) {
    if (track.id != 0 || !(trusted || deserves_id(track, threshold, clock))) continue;
    track.id = next_id(record.source);
    ++confirmed_;
  }
  report(record);
}

void Tracker::report(FrameRecord& record) const {
  const cv::Rect2f frame(cv::Rect(0, 0, record.width, record.height));
  record.faces.clear();
  record.live.clear();
  record.doubtful.clear();
  for (const Track& track : tracks_) {
    Detection now = track.expected(record.clock);
    now.box &= frame;
    if (track.id != 0) record.live.push_back(track.id);
    if (track.id != 0 && !track.lost) {
      record.faces.push_back({now, track.id});
    } else if (!now.box.empty()) {
      record.doubtful.push_back(now.box);
    }
  }
}

}  // namespace agelens
