#pragma once

#include <vector>

#include "image/luma.hpp"

namespace agelens {

/// Shrunken copies of a frame in which every wanted face has a size that the finder knows.
class Pyramid {
 public:
  static constexpr int kStep = 3;

  struct Level {
    cv::Mat picture;
    int factor;  ///< Frame pixels to one of its own.
  };

  /// Sizes the levels for faces from `min_size` pixels up to the whole frame.
  void shape(cv::Size frame, float min_size);
  /// Redraws a region of the first level, and what lies over it in the others.
  void update(const Luma& frame, cv::Rect region);
  void update(const Luma& frame) { update(frame, {{}, levels_[0].picture.size()}); }

  [[nodiscard]] const std::vector<Level>& levels() const { return levels_; }

 private:
  std::vector<Level> levels_;
};

}  // namespace agelens
