#pragma once

#include <vector>

#include "detect/finder.hpp"
#include "detect/pyramid.hpp"

namespace agelens {

/// Runs the finder over a stream: everywhere on request, or else only where the picture changed.
class Searcher {
 public:
  explicit Searcher(const std::filesystem::path& model) : finder_(model) {}

  /// Does the slow part of the first search ahead of it.
  void prepare(cv::Size frame, float min_size);

  /// Each appends proposals in frame pixels.
  void search_all(const Luma& frame, float min_size, float threshold,
                  std::vector<Detection>& found);
  /// Most calls do nothing, and none does more than a bounded amount.
  void search_changes(const Luma& frame, double clock, float min_size, float threshold,
                      std::vector<Detection>& found);

  /// The next search covers the whole frame.
  void reset() { frame_ = {}; }
  /// The area searched so far, in whole frames.
  [[nodiscard]] double searched() const { return searched_; }

 private:
  void shape(cv::Size frame, float min_size);
  [[nodiscard]] cv::Rect cell(int index) const {
    return {index % pending_.cols, index / pending_.cols, 1, 1};
  }
  /// A block of the grid, in the first level's pixels.
  [[nodiscard]] cv::Rect area_of(cv::Rect cells) const;
  [[nodiscard]] const cv::Mat& coarse() const;
  void mark_changes();
  /// Scans as many pending cells as one frame may. A `stale` pyramid is of an earlier frame.
  void scan_pending(const Luma& frame, bool stale, float threshold, std::vector<Detection>& found);
  void scan_cells(cv::Rect cells, float threshold, std::vector<Detection>& found);
  void scan_upper_levels(float threshold, std::vector<Detection>& found);

  Finder finder_;
  Pyramid pyramid_;
  cv::Size frame_;
  float min_size_ = 0;
  cv::Size cell_;
  cv::Mat_<uint8_t> pending_;  ///< For each cell, whether it awaits the finder.
  cv::Mat reference_;          ///< The coarse level as each cell was last searched.
  std::vector<float> unrest_;
  double checked_at_ = 0;
  double clock_ = 0;  ///< Of the last frame.
  int ticks_ = 0;
  double searched_ = 0;
};

}  // namespace agelens
