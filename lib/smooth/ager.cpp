#include "smooth/ager.hpp"

#include <algorithm>
#include <cmath>

#include "focus/assessor.hpp"

namespace agelens {
namespace {

/// Adaptive reading: what a stream may spend. A track's first two readings never wait for it, and
/// may run up a debt.
constexpr double kReadingsASecond = 7;
constexpr double kReadingsASecondAFace = 0.4;
constexpr double kBurst = 12;
constexpr double kMostDebt = 6;
constexpr size_t kBunch = 4;
constexpr size_t kReadingsAFrame = 8;
constexpr float kAtOnce = 1000;
/// Seconds out of sight after which the face may be another's.
constexpr double kAbsence = 0.25;
/// From this quality on, even the vaguest reading is published.
constexpr float kPlainlyAFace = 0.45F;

/// Passing a minor as an adult is the costly mistake, so `over` asks for more than the interval.
constexpr float kMostDoubt = 0.03F;

/// Whether two readings can hardly be of one person.
bool disagree(const AgeReading& a, const AgeReading& b) {
  const AgeReading& younger = a.years() < b.years() ? a : b;
  const AgeReading& older = a.years() < b.years() ? b : a;
  return younger.high() < older.years() && older.low() > younger.years() &&
         older.years() - younger.years() > 5 + 0.2F * younger.years();
}

}  // namespace

Age published(const AgeReading& belief, float instant, int samples, float limit) {
  Age age{.years = belief.years(),
          .low = static_cast<int>(std::min(std::round(belief.low()), std::floor(belief.years()))),
          .high = static_cast<int>(std::max(std::round(belief.high()), std::ceil(belief.years()))),
          .instant = instant,
          .samples = samples};
  if (limit > 0) {
    const float under = belief.probability_under(limit);
    const bool over = static_cast<float>(age.low) >= limit && under <= kMostDoubt;
    age.limit = {under, over                                   ? Verdict::kOver
                        : static_cast<float>(age.high) < limit ? Verdict::kUnder
                                                               : Verdict::kUnsure};
  }
  return age;
}

bool Ager::Track::admits(const Face& face, bool refused) {
  // The back of a head passes for a face now and then, so such readings must outweigh the rest.
  refusals = std::clamp(refusals + (refused ? 2 : -1), 0, 16);
  return !refused && (refusals == 0 || face.confidence > 0.9F || smoother.samples() > 0);
}

void Ager::Track::take(const AgeReading& reading, float quality, double clock) {
  const bool other = smoother.samples() > 0 && disagree(smoother.belief(), reading);
  // One such reading is an outlier, and a poor frame proves nothing. But a good one after a doubt
  // means that the track has passed to someone else, whose age must not blend with the last.
  if (other && in_doubt && quality >= 0.4F * best_quality) {
    smoother = {};
    best_quality = 0;
    in_doubt = false;
  } else {
    in_doubt = other;
  }
  if (smoother.samples() == 0) first_read_at = clock;
  smoother.add(reading, quality, static_cast<float>(std::abs(clock - first_read_at)));
  best_quality = std::max(best_quality, quality);
  frames_since = 0;
}

/// A track is due from 1 on.
float Ager::urgency(const Track& track, float quality, double clock, const AgeSettings& settings) {
  const int samples = track.smoother.samples();
  const double waited = std::abs(clock - track.read_at);
  // A new track's confidence rises within a few frames, so the first retries come soon.
  if (samples == 0)
    return waited >= std::min(0.035 * track.refusals, kAbsence) ? kAtOnce + quality : 0;
  if (settings.interval > 0) return track.frames_since >= settings.interval ? kAtOnce : 0;
  // In a crowd, a first reading would otherwise stand alone until the age has settled on it.
  if (samples == 1 && waited >= 0.2) return kAtOnce;
  const double settled = samples < 24 ? 0.03 + 0.007 * samples : 1.5;
  const bool news = track.in_doubt || quality > 1.2F * track.best_quality;
  const double period = news ? std::min(0.06, settled) : settled;
  const double worth = std::min(1.0F, 0.2F + quality / std::max(track.best_quality, 1e-3F));
  return static_cast<float>(std::min(waited / period * worth, kAtOnce / 2.0));
}

void Ager::reset() {
  tracks_.clear();
  spent_ = 0;
}

void Ager::age(const Luma& frame, const AgeSettings& settings, FrameRecord& record) {
  forget_ended(tracks_, record);
  const double clock = record.clock;
  const double allowed =
      kReadingsASecond + kReadingsASecondAFace * static_cast<double>(record.faces.size());
  spent_ = std::max(0.0, spent_ - std::abs(clock - clock_) * allowed);

  due_.clear();
  for (Face& face : record.faces) {
    Track& track = tracks_[face.track];
    if (track.smoother.samples() > 0 && clock_ - track.seen_at >= kAbsence) track.in_doubt = true;
    track.seen_at = clock;
    ++track.frames_since;
    if (!face.quality) face.quality = quality_of(face, frame.size());
    if (!(*face.quality >= settings.min_quality)) continue;
    if (const float need = urgency(track, *face.quality, clock, settings); need >= 1)
      due_.emplace_back(need, &face);
  }
  clock_ = clock;

  // Readings in one frame share the cost of bringing the network into the cache.
  const bool saving = spent_ + static_cast<double>(std::min(due_.size(), kBunch)) > kBurst;
  std::ranges::sort(due_, std::greater{}, &std::pair<float, Face*>::first);
  for (size_t i = 0; i < due_.size(); ++i) {
    const auto [need, face] = due_[i];
    if (settings.interval == 0 &&
        (i == kReadingsAFrame || (need < kAtOnce && (saving || spent_ + 1 > kBurst)))) {
      deferred_ += due_.size() - i;
      break;
    }
    Track& track = tracks_[face->track];
    const Effort effort =
        track.smoother.samples() % 2 == 0 ? Effort::kFrame : Effort::kMirroredFrame;
    const AgeReading reading = estimator_->read(frame, *face, effort);
    const bool refused = *face->quality < kPlainlyAFace && estimator_->sees_no_face(reading, *face);
    if (track.admits(*face, refused)) track.take(reading, *face->quality, clock);
    track.read_at = clock;
    spent_ = std::min(kBurst + kMostDebt, spent_ + 1);
    ++readings_;
  }

  for (Face& face : record.faces) {
    const Track& track = tracks_[face.track];
    const Smoother& smoother = track.smoother;
    face.age.reset();
    if (smoother.samples() == 0) continue;
    Age age = published(settings.smoothing ? smoother.belief() : smoother.latest(),
                        smoother.latest().years(), smoother.samples(), settings.limit);
    if (settings.smoothing) {
      age.years =
          std::clamp(smoother.years(), static_cast<float>(age.low), static_cast<float>(age.high));
      if (track.in_doubt && age.limit) age.limit->verdict = Verdict::kUnsure;
    }
    face.age = age;
  }
}

}  // namespace agelens
