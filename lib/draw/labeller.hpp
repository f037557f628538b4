#pragma once

#include <map>
#include <string>
#include <vector>

#include "draw/canvas.hpp"
#include "record/record.hpp"

namespace agelens {

/// What a face's label says: "#7 34 (27-43)", and the verdict if there is one.
std::string label_of(const Face& face);

/// Draws each face's box and label, at a size that suits the frame. One thread at a time.
class Labeller {
 public:
  /// In the order of painting.
  std::vector<Decal> decals(const FrameRecord& record);

 private:
  const cv::Mat& lettering(const std::string& text, int height);

  std::map<std::pair<std::string, int>, cv::Mat> lettering_;  ///< Labels seldom change.
};

}  // namespace agelens
