#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "image/luma.hpp"
#include "record/record.hpp"

namespace agelens {

struct FollowSettings {
  float threshold = 0.6F;  ///< The confidence that starts a track.
  float min_size = 0;      ///< Pixels; 0 is 1/27 of the frame's height.
  int interval = 0;        ///< Frames between searches of the whole frame; 0 is adaptive.
};

/// Totals since construction.
struct FollowCounts {
  uint64_t frames = 0;
  uint64_t tracks = 0;
  double searched = 0;    ///< In whole frames.
  uint64_t looks = 0;     ///< Runs of the refiner and the verifier.
  uint64_t deferred = 0;  ///< Looks put off to a later frame, to bound a frame's cost.
};

/// Finds and follows the faces of one stream. One thread at a time.
class Follower {
 public:
  /// `model` is "default", "haar" or the path of a `.finder.agm` file. Throws Error.
  explicit Follower(const std::string& model = "default");
  ~Follower();
  Follower(const Follower&) = delete;
  Follower& operator=(const Follower&) = delete;

  /// Optional: does ahead of time what would make the first frame of this size slow.
  void prepare(cv::Size frame, const FollowSettings& settings);

  /// Reads the record's `source` and `clock`; sets its size, `faces`, `live` and `doubtful`.
  /// A change of the frame's size ends all tracks.
  void follow(const Luma& frame, const FollowSettings& settings, FrameRecord& record);

  /// The same for boxes from someone else's detector, which are kept as they are.
  void adopt(const Luma& frame, std::span<const cv::Rect2f> boxes, FrameRecord& record);

  /// Ends all tracks. Their ids are not used again.
  void reset();

  [[nodiscard]] FollowCounts counts() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace agelens
