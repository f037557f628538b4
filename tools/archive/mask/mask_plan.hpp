#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "record/record.hpp"

namespace agelens {

struct MaskRules {
  bool all = true;  ///< Otherwise faces that are confidently over the limit stay visible.
  std::set<TrackId> keep;
  std::set<TrackId> hide;
};

/// What a first pass over a file saw, turned into what the second must cover. Knowing the future,
/// it covers a face from before it was found, across gaps, and by the verdict that it ended with.
class MaskPlan {
 public:
  /// Takes every frame, in order.
  void observe(const FrameRecord& record);

  /// The boxes to cover in each frame. They may reach outside it.
  [[nodiscard]] std::vector<std::vector<cv::Rect2f>> boxes(const MaskRules& rules) const;

 private:
  struct Sight {
    size_t frame;
    cv::Rect2f box;
  };
  struct Track {
    std::vector<Sight> sights;
    bool over = false;        ///< The latest verdict.
    bool suspect = false;     ///< It may have been someone younger, since `vouched_from`.
    size_t vouched_from = 0;  ///< The first sight that the latest verdict speaks for.
    int samples = 0;
  };
  using Boxes = std::vector<std::vector<cv::Rect2f>>;

  void cover(std::span<const Sight> sights, Boxes& boxes) const;
  /// The frames after (`direction` 1) or before (-1) `frame`, for `seconds` and two at least.
  [[nodiscard]] std::vector<size_t> beyond(size_t frame, int direction, double seconds) const;

  std::vector<double> clocks_;
  std::map<TrackId, Track> tracks_;
  std::vector<Sight> doubtful_;
};

}  // namespace agelens
