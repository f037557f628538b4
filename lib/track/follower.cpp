#include "track/follower.hpp"

#include <algorithm>
#include <optional>

#include "align/five_point.hpp"
#include "detect/cascade.hpp"
#include "track/searcher.hpp"
#include "track/tracker.hpp"

namespace agelens {
namespace {

/// Adaptive following looks at a steady track this seldom, and predicts it in between.
constexpr double kSteadyPeriod = 0.09;
/// A lost track is sought on every frame at first, then this seldom.
constexpr double kLostPeriod = 0.25;
/// Bounds a frame's cost when following is adaptive.
constexpr size_t kLooksAFrame = 64;

float smallest_face(cv::Size frame, const FollowSettings& settings) {
  return settings.min_size > 0 ? settings.min_size : static_cast<float>(frame.height) / 27;
}

bool wants_a_look(const Track& track, double clock) {
  const double waited = clock - track.sought;
  if (track.lost) return clock - track.seen < kLostPeriod || waited >= kLostPeriod;
  return !track.steady || waited >= kSteadyPeriod;
}

}  // namespace

struct Follower::State {
  explicit State(const std::string& model) {
    if (model == "haar") {
      classic = make_still_detector(model);
    } else {
      searcher.emplace(CascadeFiles::locate(model).finder);
    }
    refiner.emplace(CascadeFiles::locate(classic ? "default" : model).refiner, kRefiner);
  }

  void reset() {
    tracker.reset();
    if (searcher) searcher->reset();
    frames_since_reset = 0;
  }

  void begin(const Luma& frame, FrameRecord& record) {
    if (frame.size() != size) reset();
    size = frame.size();
    record.width = frame.width;
    record.height = frame.height;
    found.clear();
    ++counts.frames;
  }

  void end(const Luma& frame, float threshold, bool trusted, FrameRecord& record) {
    sightings.clear();
    for (const Detection& face : found) sightings.push_back({face, {frame, face.box}});
    tracker.update(sightings, threshold, trusted, record);
    ++frames_since_reset;
  }

  Detection look(const Luma& frame, const cv::Rect2f& guess) {
    ++counts.looks;
    return refiner->refine(frame, guess);
  }

  /// Gathers those of the finder's proposals that no track explains.
  void search(const Luma& frame, const FollowSettings& settings, float min_size, double clock) {
    proposals.clear();
    const float least = least_proposal(settings.threshold);
    if (settings.interval == 0) {
      searcher->search_changes(frame, clock, min_size, least, proposals);
    } else if (frames_since_reset % settings.interval == 0) {
      searcher->search_all(frame, min_size, least, proposals);
    }
    keep_best(proposals, Rivalry::kSamePlace, kMaxFaces);
    std::erase_if(proposals, [&](const Detection& proposal) {
      if (size_of(proposal.box) < 0.7F * min_size) return true;
      bool explained = false;
      for (Track& track : tracker.tracks()) {
        const cv::Rect2f box = track.expected(clock).box;
        if (track.lost || !same_face(box, proposal.box)) continue;
        // A track can slide onto hair or a chin. A clear proposal beside it gets to compete.
        const bool disputes = proposal.confidence > 0.5F && overlap(box, proposal.box) < 0.55F;
        track.steady = track.steady && !disputes;
        explained = explained || !disputes;
      }
      return explained;
    });
  }

  void examine_proposals(const Luma& frame, const FollowSettings& settings, float min_size) {
    for (const Detection& proposal : proposals) {
      Detection face = look(frame, proposal.box);
      face.confidence = agreed_confidence(proposal, face);
      if (face.confidence >= settings.threshold / 2 && size_of(face.box) >= 0.85F * min_size) {
        found.push_back(face);
      }
    }
  }

  /// Looks where the tracks should be, the longest waiting first.
  void revisit(const Luma& frame, const FollowSettings& settings, double clock) {
    waiting.clear();
    for (Track& track : tracker.tracks()) {
      track.due = false;
      if (settings.interval > 0 || wants_a_look(track, clock)) waiting.push_back(&track);
    }
    if (settings.interval == 0 && waiting.size() > kLooksAFrame) {
      std::ranges::sort(waiting, {}, &Track::sought);
      counts.deferred += waiting.size() - kLooksAFrame;
      waiting.resize(kLooksAFrame);
    }
    for (Track* track : waiting) {
      track->due = true;
      track->sought = clock;
      const cv::Rect2f guess = track->expected(clock).box;
      Detection face = look(frame, guess);
      // The refiner is most exact, and most sure, when the face is centred.
      if (face.confidence > 0.1F && overlap(face.box, guess) < 0.7F) face = look(frame, face.box);
      if (face.confidence >= settings.threshold / 2) found.push_back(face);
    }
  }

  /// The paper's detector cannot follow, so its tracks are predicted between searches.
  void search_classically(const Luma& frame, const FollowSettings& settings, float min_size,
                          double clock) {
    const bool now = settings.interval > 0 ? frames_since_reset % settings.interval == 0
                                           : frames_since_reset == 0 ||
                                                 std::abs(clock - searched_at) >= Searcher::kPeriod;
    for (Track& track : tracker.tracks()) track.due = now;
    if (!now) return;
    searched_at = clock;
    counts.searched += 1;
    found = classic->detect(frame, {settings.threshold, min_size});
  }

  std::unique_ptr<StillDetector> classic;
  std::optional<Searcher> searcher;
  std::optional<Refiner> refiner;
  Tracker tracker;
  cv::Size size;
  int64_t frames_since_reset = 0;
  double searched_at = 0;
  FollowCounts counts;

  // Kept between frames only for their memory.
  std::vector<Track*> waiting;
  std::vector<Detection> proposals;
  std::vector<Detection> found;
  std::vector<Sighting> sightings;
};

Follower::Follower(const std::string& model) : state_(std::make_unique<State>(model)) {}

Follower::~Follower() = default;

void Follower::prepare(cv::Size frame, const FollowSettings& settings) {
  if (state_->searcher) state_->searcher->prepare(frame, smallest_face(frame, settings));
}

void Follower::follow(const Luma& frame, const FollowSettings& settings, FrameRecord& record) {
  State& state = *state_;
  state.begin(frame, record);
  const float min_size = smallest_face(frame.size(), settings);
  if (state.classic) {
    state.search_classically(frame, settings, min_size, record.clock);
  } else {
    state.search(frame, settings, min_size, record.clock);
    state.revisit(frame, settings, record.clock);
    state.examine_proposals(frame, settings, min_size);
    keep_best(state.found, Rivalry::kSameFace, kMaxFaces);
  }
  state.end(frame, settings.threshold, state.classic != nullptr, record);
}

void Follower::adopt(const Luma& frame, std::span<const cv::Rect2f> boxes, FrameRecord& record) {
  State& state = *state_;
  state.begin(frame, record);
  for (Track& track : state.tracker.tracks()) track.due = true;
  for (const cv::Rect2f& box : boxes.first(std::min(boxes.size(), kMaxFaces))) {
    if (!(box.width >= 1 && box.height >= 1 && std::isfinite(box.x + box.y + box.area()))) continue;
    // Other detectors frame a face in other ways, so the first look only finds our framing.
    const cv::Rect2f guess =
        box_around(centre_of(box), cv::Size2f(0.8F, 1) * std::max(box.width, box.height));
    Detection face = state.look(frame, state.look(frame, guess).box);
    if (face.confidence < 0.2F) face.landmarks = mean_landmarks(guess);
    face.box = box;
    state.found.push_back(face);
  }
  state.end(frame, 0, true, record);
}

void Follower::reset() {
  state_->reset();
}

FollowCounts Follower::counts() const {
  FollowCounts counts = state_->counts;
  counts.tracks = state_->tracker.confirmed();
  if (state_->searcher) counts.searched = state_->searcher->searched();
  return counts;
}

}  // namespace agelens
