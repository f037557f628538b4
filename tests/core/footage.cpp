#include "core/footage.hpp"

#include <opencv2/imgproc.hpp>

#include "support/support.hpp"

namespace agelens::testing {

const cv::Mat& portrait() {
  static const cv::Mat picture = [] {
    std::string pixels = run({"ffmpeg", "-v", "error", "-i", kHelloClip, "-frames", "1", "-vf",
                              "crop=120:140:174:90", "-pix_fmt", "gray", "-f", "rawvideo", "-"})
                             .out;
    CV_Assert(pixels.size() == size_t{120} * 140);
    return cv::Mat(140, 120, CV_8U, pixels.data()).clone();
  }();
  return picture;
}

cv::Mat frame_with(cv::Size size, const std::vector<cv::Point>& centres, double zoom) {
  cv::Mat frame(size, CV_8U, cv::Scalar(120));
  cv::Mat head;
  cv::resize(portrait(), head, {}, zoom, zoom, zoom < 1 ? cv::INTER_AREA : cv::INTER_CUBIC);
  for (const cv::Point& centre : centres) {
    const cv::Rect place(centre - cv::Point(head.size() / 2), head.size());
    const cv::Rect visible = place & cv::Rect({}, size);
    if (!visible.empty()) head(visible - place.tl()).copyTo(frame(visible));
  }
  return frame;
}

}  // namespace agelens::testing
