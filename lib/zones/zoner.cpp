#include "zones/zoner.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace agelens {
namespace {

/// How far outside a zone a face must be to have left it, in face sizes.
constexpr float kLeavingMargin = 0.1F;

}  // namespace

void Zoner::place(const std::vector<Zone>& zones, FrameRecord& record) {
  if (const cv::Size size(record.width, record.height); zones != zones_ || size != size_) {
    zones_ = zones;
    size_ = size;
    inside_.clear();
    outlines_.clear();
    bounds_.clear();
    for (const Zone& zone : zones) {
      for (cv::Point2f& corner : outlines_.emplace_back(zone.polygon)) {
        corner = {corner.x * size.width, corner.y * size.height};
      }
      bounds_.emplace_back(cv::boundingRect(outlines_.back()));
    }
  }
  if (zones.empty()) return;

  decltype(inside_) still_live;
  for (const TrackId track : record.live) still_live.insert(inside_.extract(track));
  inside_ = std::move(still_live);

  std::vector<Face> reported;
  for (Face& face : record.faces) {
    std::vector<bool>& inside = inside_[face.track];
    inside.resize(zones.size());
    face.zones.clear();
    const cv::Point2f centre = centre_of(face.box);
    bool excluded = false;
    for (size_t i = 0; i < zones.size(); ++i) {
      const float margin = inside[i] ? kLeavingMargin * size_of(face.box) : 0;
      // Most zones are far from a face, and their corners need not be walked.
      inside[i] = (inside[i] || bounds_[i].contains(centre)) &&
                  cv::pointPolygonTest(outlines_[i], centre, true) >= -margin;
      if (!inside[i]) continue;
      excluded |= zones[i].excluded;
      if (std::ranges::count(face.zones, zones[i].name) == 0) face.zones.push_back(zones[i].name);
    }
    if (excluded) {
      record.doubtful.push_back(face.box);
    } else {
      reported.push_back(std::move(face));
    }
  }
  record.faces = std::move(reported);
}

}  // namespace agelens
