#pragma once

#include <filesystem>
#include <vector>

#include "detect/detection.hpp"
#include "nn/runner.hpp"

namespace agelens {

/// The network that proposes faces in a shrunken picture, at one scale.
class Finder {
 public:
  /// The sizes of face that it is trained on, in the picture's pixels.
  static constexpr float kSmallest = 10;
  static constexpr float kLargest = 56;
  /// Each cell of this many pixels gives a logit, its offset to the face's centre in units of the
  /// face's height, and the logarithms of width and height over kTypical.
  static constexpr int kCell = 8;
  static constexpr int kOutputs = 5;
  static constexpr float kTypical = 24;
  /// The surroundings that a cell needs to see, in pixels.
  static constexpr int kContext = 24;
  /// Regions up to this long and wide cost the same.
  static constexpr int kPart = 128;

  explicit Finder(const std::filesystem::path& model);

  /// Appends the proposals of the cells in `region`, their boxes multiplied by `scale`.
  void scan(const cv::Mat& picture, cv::Rect region, float scale, float threshold,
            std::vector<Detection>& found);

  /// Spares the first scan of such a region its code generation.
  void prepare(cv::Rect region, cv::Size picture);

  /// The size of the fewest equal parts, in whole cells and at most `largest`, that cover `whole`.
  static cv::Size divided(cv::Size whole, cv::Size largest);

  /// The number of pixels that the network runs over to scan a region.
  static int cost(cv::Rect region, cv::Size picture);

 private:
  void scan_tile(const cv::Mat& picture, cv::Rect tile, float scale, float threshold,
                 std::vector<Detection>& found);

  nn::Runner runner_;
};

}  // namespace agelens
