#pragma once

#include <limits>
#include <map>

#include "estimate/estimator.hpp"
#include "record/record.hpp"
#include "smooth/smoother.hpp"

namespace agelens {

struct AgeSettings {
  int interval = 0;       ///< Frames between readings of a track; 0 is adaptive.
  bool smoothing = true;  ///< Otherwise a track's age is its latest reading.
  float min_quality = 0.1F;
  float limit = 0;  ///< Years; 0 is none.
};

/// Gives the tracks of one stream their ages. One thread at a time.
class Ager {
 public:
  /// `model` is a shipped name or a path. Throws Error.
  explicit Ager(const std::string& model = "default") : Ager(AgeModel::load(model)->estimator()) {}
  explicit Ager(std::unique_ptr<AgeEstimator> estimator) : estimator_(std::move(estimator)) {}

  /// Sets each face's `age`, and forgets tracks that are not `live`. Needs no Assessor before it,
  /// but weighs frames better with one.
  void age(const Luma& frame, const AgeSettings& settings, FrameRecord& record);

  void reset();

  [[nodiscard]] uint64_t readings() const { return readings_; }
  /// Readings put off to a later frame, to bound a frame's cost.
  [[nodiscard]] uint64_t deferred() const { return deferred_; }

 private:
  struct Track {
    Smoother smoother;
    float best_quality = 0;
    double first_read_at = 0;
    double read_at = -std::numeric_limits<double>::infinity();
    double seen_at = 0;
    int frames_since = 0;
    /// The face was out of sight, or read as someone else, and no reading has vouched for it since.
    bool in_doubt = false;
    int refusals = 0;  ///< Rises with readings that showed no face, and falls with the others.

    /// Whether a reading counts, given whether the estimator `refused` it.
    bool admits(const Face& face, bool refused);
    void take(const AgeReading& reading, float quality, double clock);
  };
  static float urgency(const Track& track, float quality, double clock,
                       const AgeSettings& settings);

  std::unique_ptr<AgeEstimator> estimator_;
  std::map<TrackId, Track> tracks_;
  std::vector<std::pair<float, Face*>> due_;
  double spent_ = 0;  ///< Readings not yet paid for by time.
  double clock_ = 0;
  uint64_t readings_ = 0;
  uint64_t deferred_ = 0;
};

/// A belief as it is published, with the verdict on `limit` unless that is 0.
Age published(const AgeReading& belief, float instant, int samples, float limit);

}  // namespace agelens
