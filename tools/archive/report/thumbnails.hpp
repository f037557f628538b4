#pragma once

#include <gst/video/video.h>

#include <map>
#include <opencv2/core/mat.hpp>
#include <string>

#include "record/record.hpp"

namespace agelens {

/// Keeps a small picture of each open track, from about its best frame.
class Thumbnails {
 public:
  void observe(GstBuffer* buffer, const GstVideoInfo& info, const FrameRecord& record);

  /// The track's picture as a JPEG in base64, or empty. Forgets the track.
  std::string take(TrackId track);

 private:
  struct Best {
    float quality = -1;
    cv::Mat picture;
  };
  std::map<TrackId, Best> tracks_;
};

}  // namespace agelens
