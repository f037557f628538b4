#include "archive/report/thumbnails.hpp"

#include <opencv2/imgproc.hpp>

#include "photo/jpeg.hpp"
#include "video/glib.hpp"

namespace agelens {
namespace {

constexpr int kSide = 80;
constexpr float kMargin = 1.3F;
constexpr float kWorthReplacing = 1.2F;

/// A square around the face, moved inside the frame, on a grid that suits any chroma sampling.
cv::Rect square_around(const cv::Rect2f& face, cv::Size frame) {
  const int side = std::min({cvCeil(kMargin * size_of(face)) + 4, frame.width, frame.height}) & ~3;
  const cv::Point corner = cv::Point(centre_of(face)) - cv::Point(side, side) / 2;
  return {std::clamp(corner.x, 0, frame.width - side) & ~3,
          std::clamp(corner.y, 0, frame.height - side) & ~3, side, side};
}

cv::Mat picture_of(GstBuffer* buffer, const GstVideoInfo& info, const cv::Rect& square) {
  GstVideoFrame source;
  constexpr auto kRead =
      static_cast<GstMapFlags>(GST_MAP_READ | int{GST_VIDEO_FRAME_MAP_FLAG_NO_REF});
  if (square.empty() || gst_video_frame_map(&source, &info, buffer, kRead) == FALSE) return {};
  const Owned<GstVideoFrame, gst_video_frame_unmap> unmap(&source);

  cv::Mat picture(square.size(), CV_8UC3);
  GstVideoFrame target{.data = {picture.data}};
  gst_video_info_set_format(&target.info, GST_VIDEO_FORMAT_BGR, square.width, square.height);
  target.info.fps_n = info.fps_n;
  target.info.fps_d = info.fps_d;
  target.info.interlace_mode = info.interlace_mode;
  const Owned<GstVideoConverter, gst_video_converter_free> converter(gst_video_converter_new(
      &source.info, &target.info,
      gst_structure_new("crop", GST_VIDEO_CONVERTER_OPT_SRC_X, G_TYPE_INT, square.x,
                        GST_VIDEO_CONVERTER_OPT_SRC_Y, G_TYPE_INT, square.y,
                        GST_VIDEO_CONVERTER_OPT_SRC_WIDTH, G_TYPE_INT, square.width,
                        GST_VIDEO_CONVERTER_OPT_SRC_HEIGHT, G_TYPE_INT, square.height, nullptr)));
  if (!converter) return {};
  gst_video_converter_frame(converter.get(), &source, &target);
  cv::resize(picture, picture, {kSide, kSide}, 0, 0,
             square.width > kSide ? cv::INTER_AREA : cv::INTER_CUBIC);
  return picture;
}

}  // namespace

void Thumbnails::observe(GstBuffer* buffer, const GstVideoInfo& info, const FrameRecord& record) {
  for (const Face& face : record.faces) {
    Best& best = tracks_[face.track];
    if (const float quality = face.quality.value_or(0); quality > kWorthReplacing * best.quality) {
      best = {quality,
              picture_of(buffer, info, square_around(face.box, {info.width, info.height}))};
    }
  }
}

std::string Thumbnails::take(TrackId track) {
  const auto best = tracks_.extract(track);
  if (!best || best.mapped().picture.empty()) return "";
  const std::string jpeg = encode_jpeg(best.mapped().picture, 80);
  return taken(g_base64_encode(reinterpret_cast<const guchar*>(jpeg.data()), jpeg.size()));
}

}  // namespace agelens
