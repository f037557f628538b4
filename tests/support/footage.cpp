#include "support/footage.hpp"

#include <opencv2/imgproc.hpp>

#include "support/support.hpp"

namespace agelens::testing {

const cv::Mat& portrait() {
  static const cv::Mat picture = [] {
    std::string pixels = run({"ffmpeg", "-v", "error", "-i", kHelloClip, "-frames", "1", "-vf",
                              "crop=120:140:172:90", "-pix_fmt", "gray", "-f", "rawvideo", "-"})
                             .out;
    CV_Assert(pixels.size() == size_t{120} * 140);
    return cv::Mat(140, 120, CV_8U, pixels.data()).clone();
  }();
  return picture;
}

void paste_head(cv::Mat& frame, const cv::Mat& head, cv::Point centre) {
  const cv::Rect place(centre - cv::Point(head.size() / 2), head.size());
  const cv::Rect visible = place & cv::Rect({}, frame.size());
  if (visible.empty()) return;
  cv::Mat oval = cv::Mat::zeros(head.size(), CV_32F);
  cv::ellipse(oval, {cv::Point2f(head.size()) / 2, cv::Size2f(head.size()) * 0.85F, 0}, 1,
              cv::FILLED);
  cv::blur(oval, oval, head.size() / 8);
  const cv::Rect part = visible - place.tl();
  cv::blendLinear(head(part), frame(visible), oval(part), 1 - oval(part), frame(visible));
}

cv::Mat frame_with(cv::Size size, const std::vector<cv::Point>& centres, double zoom) {
  cv::Mat head;
  cv::resize(portrait(), head, {}, zoom, zoom, cv::INTER_CUBIC);
  cv::Mat frame(size, CV_8U, cv::Scalar(120));
  for (const cv::Point& centre : centres) paste_head(frame, head, centre);
  return frame;
}

}  // namespace agelens::testing
