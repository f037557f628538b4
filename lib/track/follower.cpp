#include "track/follower.hpp"

#include <algorithm>

#include "align/five_point.hpp"
#include "detect/examiner.hpp"
#include "detect/still_detector.hpp"
#include "track/searcher.hpp"
#include "track/tracker.hpp"

namespace agelens {
namespace {

/// Adaptive following looks at a steady track this seldom, and predicts it in between.
constexpr double kSteadyPeriod = 0.09;
/// It looks this often at one that moves unevenly.
constexpr double kBusyPeriod = 0.05;
/// A lost track is sought on every frame at first, then this seldom.
constexpr double kLostPeriod = 0.25;
/// These bound a frame's cost when following is adaptive.
constexpr size_t kLooksAFrame = 48;
constexpr size_t kProposalsAFrame = 32;

float smallest_face(cv::Size frame, const FollowSettings& settings) {
  return settings.min_size > 0 ? settings.min_size : static_cast<float>(frame.height) / 27;
}

bool wants_a_look(const Track& track, double clock) {
  const double waited = clock - track.sought;
  if (track.lost) return clock - track.seen < kLostPeriod || waited >= kLostPeriod;
  return waited >= (track.steady ? kSteadyPeriod : track.id == 0 ? 0 : kBusyPeriod);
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

  /// Gathers those of the finder's proposals that no track explains.
  void search(const Luma& frame, const FollowSettings& settings, float min_size, double clock) {
    proposals.clear();
    const float least = least_proposal(settings.threshold);
    if (settings.interval == 0) {
      const double before = searcher->searched();
      searcher->search_changes(frame, clock, min_size, least, proposals);
      if (searcher->searched() > before) {
        searched_at = clock;
        hints.clear();
      } else if (std::abs(clock - searched_at) >= kBusyPeriod) {
        searched_at = clock;
        proposals.swap(hints);
      }
    } else if (frames_since_reset % settings.interval == 0) {
      searcher->search_all(frame, min_size, least, proposals);
    }
    proposals.insert(proposals.end(), backlog.begin(), backlog.end());
    backlog.clear();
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
    if (settings.interval == 0 && proposals.size() > kProposalsAFrame) {
      backlog.assign(proposals.begin() + kProposalsAFrame, proposals.end());
      proposals.resize(kProposalsAFrame);
    }
  }

  void examine_proposals(const Luma& frame, const FollowSettings& settings, float min_size) {
    for (const Detection& proposal : proposals) {
      const Detection face =
          examiner.examine(frame, proposal, settings.threshold, Examiner::Care::kFrame);
      if (face.confidence >= settings.threshold / 2 && size_of(face.box) >= 0.85F * min_size) {
        found.push_back(face);
      }
      if (settings.interval == 0 && face.confidence >= settings.threshold / 8 &&
          face.confidence < settings.threshold) {
        hints.push_back({face.box, {}, proposal.confidence});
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
      const Detection face = examiner.revisit(frame, track->expected(clock));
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
  std::unique_ptr<Searcher> searcher;
  Examiner examiner;
  Tracker tracker;
  cv::Size size;
  int64_t frames_since_reset = 0;
  double searched_at = 0;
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
