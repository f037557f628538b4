#include "watch/zone_picture.hpp"

#include <fmt/core.h>
#include <gst/video/video.h>

#include <opencv2/imgproc.hpp>

#include "base/error.hpp"
#include "photo/jpeg.hpp"

namespace agelens::watch {
namespace {

/// Small pictures are enlarged, and large ones shrunk, so that one size of lettering suits all.
constexpr int kLongSide = 1280;

cv::Mat to_bgr(GstSample* frame) {
  g_autoptr(GstCaps) caps = gst_caps_from_string("video/x-raw,format=BGR");
  g_autoptr(GError) error = nullptr;
  g_autoptr(GstSample) converted = gst_video_convert_sample(frame, caps, 30 * GST_SECOND, &error);
  GstVideoInfo info;
  GstVideoFrame mapped;
  if (converted == nullptr || !gst_video_info_from_caps(&info, gst_sample_get_caps(converted)) ||
      !gst_video_frame_map(&mapped, &info, gst_sample_get_buffer(converted), GST_MAP_READ)) {
    throw Error(fmt::format("cannot convert a frame: {}", error != nullptr ? error->message : ""));
  }
  cv::Mat picture = cv::Mat(info.height, info.width, CV_8UC3, mapped.data[0],
                            GST_VIDEO_FRAME_PLANE_STRIDE(&mapped, 0))
                        .clone();
  gst_video_frame_unmap(&mapped);
  return picture;
}

void write(cv::Mat& picture, const std::string& text, cv::Point at, const cv::Scalar& colour) {
  g_autofree char* ascii = g_str_to_ascii(text.c_str(), "C");
  cv::putText(picture, ascii, at, cv::FONT_HERSHEY_SIMPLEX, 0.6, {0, 0, 0}, 4, cv::LINE_AA);
  cv::putText(picture, ascii, at, cv::FONT_HERSHEY_SIMPLEX, 0.6, colour, 1, cv::LINE_AA);
}

void draw_grid(cv::Mat& picture) {
  const cv::Scalar grey = cv::Scalar::all(160);
  for (int tenth = 1; tenth < 10; ++tenth) {
    const int x = picture.cols * tenth / 10;
    const int y = picture.rows * tenth / 10;
    cv::line(picture, {x, 0}, {x, picture.rows}, grey);
    cv::line(picture, {0, y}, {picture.cols, y}, grey);
    write(picture, fmt::format("0.{}", tenth), {x + 3, 18}, cv::Scalar::all(255));
    write(picture, fmt::format("0.{}", tenth), {3, y - 4}, cv::Scalar::all(255));
  }
}

}  // namespace

std::string zone_picture(GstSample* frame, const std::vector<Zone>& zones,
                         const FrameRecord& record) {
  cv::Mat picture = to_bgr(frame);
  const float scale = static_cast<float>(kLongSide) / std::max(picture.cols, picture.rows);
  cv::resize(picture, picture, {}, scale, scale, scale < 1 ? cv::INTER_AREA : cv::INTER_LINEAR);
  draw_grid(picture);
  for (const Zone& zone : zones) {
    std::vector<cv::Point> outline;
    outline.reserve(zone.polygon.size());
    for (const cv::Point2f& corner : zone.polygon) {
      outline.emplace_back(corner.x * (picture.cols - 1), corner.y * (picture.rows - 1));
    }
    const cv::Scalar colour = zone.excluded ? cv::Scalar(80, 80, 255) : cv::Scalar(80, 255, 80);
    cv::polylines(picture, outline, true, colour, 3, cv::LINE_AA);
    const cv::Rect bounds = cv::boundingRect(outline);
    write(picture, zone.name, {bounds.x + 40, bounds.br().y - 10}, colour);
  }
  for (const Face& face : record.faces) {
    const cv::Scalar yellow(0, 255, 255);
    cv::rectangle(picture, face.box.tl() * scale, face.box.br() * scale, yellow, 2);
    cv::circle(picture, centre_of(face.box) * scale, 3, yellow, cv::FILLED);
    write(picture, fmt::format("{:.0f} px", face.box.height),
          face.box.tl() * scale - cv::Point2f(0, 6), yellow);
  }
  return encode_jpeg(picture, 90);
}

}  // namespace agelens::watch
