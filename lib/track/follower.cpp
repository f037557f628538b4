#include "track/follower.hpp"

#include <algorithm>

#include "align/five_point.hpp"
#include "detect/examiner.hpp"
#include "detect/still_detector.hpp"
#include "track/searcher.hpp"
#include "track/tracker.hpp"

namespace agelens {
namespace {

// When following is adaptive, all tracks are sought in the same frames, which share the cost of
// bringing the networks into the cache. In between they are predicted. All are in seconds.
constexpr double kBeat = 0.05;
/// After this long, a frame that is searched has the networks look at a track too.
constexpr double kFreshWhileSearching = 0.1;
/// After this long, any beat does.
constexpr double kFresh = 0.25;
/// A lost track is sought for this long. Then it is left to an adaptive search, or sought this
/// seldom.
constexpr double kPursuit = 0.25;
/// Between searches by the paper's detector.
constexpr double kClassicalPeriod = 0.19;

// These bound a frame's cost when following is adaptive.
constexpr size_t kTracksAFrame = 80;
constexpr size_t kLooksAFrame = 32;
constexpr size_t kProposalsAFrame = 30;

float smallest_face(cv::Size frame, const FollowSettings& settings) {
  return settings.min_size > 0 ? settings.min_size : static_cast<float>(frame.height) / 27;
}

}  // namespace

struct Follower::State {
  explicit State(const std::string& model)
      : classic(model == "haar" ? make_still_detector(model) : nullptr),
        searcher(classic ? nullptr
                         : std::make_unique<Searcher>(DetectorFiles::locate(model).finder)),
        examiner(DetectorFiles::locate(classic ? "default" : model)) {}

  void reset() {
    tracker.reset();
    if (searcher) searcher->reset();
    hints.clear();
    backlog.clear();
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

  /// Gathers the finder's proposals, and says whether it ran.
  bool search(const Luma& frame, const FollowSettings& settings, float min_size, double clock) {
    proposals.clear();
    const float least = least_proposal(settings.threshold);
    const double before = searcher->searched();
    if (settings.interval == 0) {
      searcher->search_changes(frame, clock, min_size, least, proposals);
    } else if (frames_since_reset % settings.interval == 0) {
      searcher->search_all(frame, min_size, least, proposals);
    }
    const bool searched = searcher->searched() > before;
    if (searched || std::abs(clock - searched_at) >= kBeat) {
      if (!searched) proposals = hints;
      hints.clear();
      searched_at = clock;
    }
    proposals.insert(proposals.end(), backlog.begin(), backlog.end());
    backlog.clear();
    keep_best(proposals, Rivalry::kSamePlace, kMaxFaces);
    return searched;
  }

  /// Keeps those proposals that no track explains.
  void sift(const FollowSettings& settings, float min_size, double clock) {
    std::erase_if(proposals, [&](const Detection& proposal) {
      return size_of(proposal.box) < 0.7F * min_size;
    });
    for (Track& track : tracker.tracks()) {
      if (track.lost || proposals.empty()) continue;
      const cv::Rect2f box = track.expected(clock).box;
      std::erase_if(proposals, [&](const Detection& proposal) {
        if (!same_face(box, proposal.box)) return false;
        // A track can slide onto hair or a chin. A clear proposal beside it gets to compete.
        const bool disputes = proposal.confidence > 0.5F && overlap(box, proposal.box) < 0.55F;
        track.steady = track.steady && !disputes;
        return !disputes;
      });
    }
    if (settings.interval == 0 && proposals.size() > kProposalsAFrame) {
      backlog.assign(proposals.begin() + kProposalsAFrame, proposals.end());
      proposals.resize(kProposalsAFrame);
    }
  }

  void examine_proposals(const Luma& frame, const FollowSettings& settings, float min_size) {
    for (const Detection& proposal : proposals) {
      const Detection face =
          examiner.examine(frame, proposal, settings.threshold, Examiner::Care::kFrame, found);
      if (face.confidence >= settings.threshold / 2 && size_of(face.box) >= 0.85F * min_size) {
        found.push_back(face);
      }
      if (settings.interval == 0 && face.confidence >= settings.threshold / 8 &&
          face.confidence < settings.threshold) {
        hints.push_back({face.box, {}, proposal.confidence});
      }
    }
  }

  /// Marks the tracks that are sought in this frame, and lists them for the networks, the longest
  /// waiting first.
  void choose_tracks(bool adaptive, bool searched, double clock) {
    const bool beat = !adaptive || searched || std::abs(clock - beat_at) >= kBeat;
    if (beat) beat_at = clock;
    waiting.clear();
    for (Track& track : tracker.tracks()) {
      const double unseen = clock - track.seen;
      const bool pursued = unseen < kPursuit || (!adaptive && clock - track.sought >= kPursuit);
      const bool wanted =
          track.lost ? beat && pursued : beat || track.id == 0 || unseen >= 2 * kBeat;
      track.due = false;
      if (wanted) waiting.push_back(&track);
    }
    if (adaptive && waiting.size() > kTracksAFrame) {
      std::ranges::sort(waiting, {}, &Track::seen);
      counts.deferred += waiting.size() - kTracksAFrame;
      waiting.resize(kTracksAFrame);
    }
    std::ranges::sort(waiting, {}, &Track::sought);
  }

  /// Follows a clear face by its pattern alone, at a fifth of the cost of a network's look.
  bool glance(const Luma& frame, const Track& track, const Detection& expected) {
    if (track.lost || !track.steady || track.last.confidence < 0.9F) return false;
    const auto [shift, similarity] = track.last.appearance.seek(frame, expected.box);
    if (similarity < 0.85F) return false;
    found.push_back(shifted(expected, shift));
    return true;
  }

  /// Seeks the tracks where they should be.
  void revisit(const Luma& frame, const FollowSettings& settings, bool searched, double clock) {
    const bool adaptive = settings.interval == 0;
    choose_tracks(adaptive, searched, clock);
    const uint64_t enough = examiner.looks() + kLooksAFrame;
    for (Track* track : waiting) {
      const Detection expected = track->expected(clock);
      const bool spent = adaptive && examiner.looks() >= enough;
      const bool fresh =
          adaptive && clock - track->sought < (searched ? kFreshWhileSearching : kFresh);
      track->due = (fresh || spent) && glance(frame, *track, expected);
      if (track->due) continue;
      if (spent) {
        ++counts.deferred;
        continue;
      }
      track->due = true;
      track->sought = clock;
      const Detection face = examiner.revisit(frame, expected);
      if (face.confidence >= settings.threshold / 2) found.push_back(face);
    }
  }

  /// The paper's detector cannot follow, so its tracks are predicted between searches.
  void search_classically(const Luma& frame, const FollowSettings& settings, float min_size,
                          double clock) {
    const bool now = settings.interval > 0 ? frames_since_reset % settings.interval == 0
                                           : frames_since_reset == 0 ||
                                                 std::abs(clock - searched_at) >= kClassicalPeriod;
    for (Track& track : tracker.tracks()) track.due = now;
    if (!now) return;
    searched_at = clock;
    counts.searched += 1;
    found = classic->detect(frame, {settings.threshold, min_size});
  }

  std::unique_ptr<StillDetector> classic;
  std::unique_ptr<Searcher> searcher;
  Examiner examiner;
  Tracker tracker;
  cv::Size size;
  int64_t frames_since_reset = 0;
  double searched_at = 0;
  double beat_at = 0;
  /// Proposals that were nearly faces. Coming into view, they may be by the next frame.
  std::vector<Detection> hints;
  std::vector<Detection> backlog;  ///< Proposals that the last frame had no time for.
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
    const bool searched = state.search(frame, settings, min_size, record.clock);
    state.sift(settings, min_size, record.clock);
    state.revisit(frame, settings, searched, record.clock);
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
    // Other detectors' boxes are often square.
    const cv::Rect2f guess =
        box_around(centre_of(box), cv::Size2f(0.8F, 1) * std::max(box.width, box.height));
    Detection face = state.examiner.revisit(frame, {guess});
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
  counts.looks = state_->examiner.looks();
  counts.tracks = state_->tracker.confirmed();
  if (state_->searcher) counts.searched = state_->searcher->searched();
  return counts;
}

}  // namespace agelens
