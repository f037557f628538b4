#include "host/frame.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace agelens {
namespace {

bool has_limited_range(const GstVideoInfo& info) {
  // Caps can name a matrix and no range. Video that does not say is limited.
  if (info.colorimetry.range == GST_VIDEO_COLOR_RANGE_UNKNOWN) return GST_VIDEO_INFO_IS_YUV(&info);
  return info.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235;
}

int at_most_a_side(guint value) {
  return static_cast<int>(std::min<guint>(value, 2 * kMaxSide));
}

}  // namespace

GstCaps* frame_caps() {
  GstCaps* caps = gst_caps_from_string(GST_VIDEO_CAPS_MAKE(
      "{ I420, YV12, NV12, NV21, Y42B, Y444, Y41B, NV16, NV61, NV24, A420, YUY2, UYVY, YVYU, "
      "I420_10LE, I422_10LE, Y444_10LE, A444_10LE, P010_10LE, "
      "I420_12LE, I422_12LE, Y444_12LE, P012_LE, P016_LE, "
      "RGB, BGR, RGBx, BGRx, xRGB, xBGR, RGBA, BGRA, ARGB, ABGR, GRAY8, GRAY16_LE }"));
  gst_caps_set_simple(caps, "width", GST_TYPE_INT_RANGE, 1, kMaxSide, "height", GST_TYPE_INT_RANGE,
                      1, kMaxSide, nullptr);
  return caps;
}

Frame::Frame(GstBuffer* buffer, const GstVideoInfo& info)
    : buffer_(buffer),
      info_(info),
      layout_(gst_buffer_get_video_meta(buffer)),
      stored_(info.width, info.height),
      visible_({}, stored_) {
  if (layout_ != nullptr)
    stored_ = {at_most_a_side(layout_->width), at_most_a_side(layout_->height)};
  if (const GstVideoCropMeta* crop = gst_buffer_get_video_crop_meta(buffer)) {
    const cv::Rect wanted(at_most_a_side(crop->x), at_most_a_side(crop->y),
                          std::min(at_most_a_side(crop->width), kMaxSide),
                          std::min(at_most_a_side(crop->height), kMaxSide));
    if (const cv::Rect held = wanted & cv::Rect({}, stored_); !held.empty()) visible_ = held;
  }
}

Frame::~Frame() {
  unmap();
}

/// gst_video_frame_map takes a video meta on trust.
void Frame::check_layout() const {
  const GstVideoFormatInfo* format = info_.finfo;
  const bool own = layout_ != nullptr;
  bool fits = !own || (layout_->format == format->format && layout_->n_planes == format->n_planes &&
                       stored_.width >= info_.width && stored_.height >= info_.height);
  const gsize size = gst_buffer_get_size(buffer_);
  for (guint i = 0; fits && i < format->n_components; ++i) {
    const guint plane = format->plane[i];
    const int64_t stride = own ? layout_->stride[plane] : info_.stride[plane];
    const gsize offset = own ? layout_->offset[plane] : info_.offset[plane];
    const int64_t columns = GST_VIDEO_FORMAT_INFO_SCALE_WIDTH(format, i, stored_.width);
    const int64_t rows = GST_VIDEO_FORMAT_INFO_SCALE_HEIGHT(format, i, stored_.height);
    const int64_t row_bytes = columns * format->pixel_stride[i];
    fits = stride >= row_bytes && offset <= size &&
           static_cast<gsize>((rows - 1) * stride + row_bytes) <= size - offset;
  }
  if (fits) return;
  throw Error(
      fmt::format("a buffer of {} bytes does not hold the {}x{} {} frame that its caps{} say", size,
                  info_.width, info_.height, format->name, own ? " and video meta" : ""));
}

void Frame::map(GstMapFlags access) {
  if (access_ == access) return;
  unmap();
  check_layout();
  const auto flags = static_cast<GstMapFlags>(int{access} | GST_VIDEO_FRAME_MAP_FLAG_NO_REF);
  if (!gst_video_frame_map(&mapped_, &info_, buffer_, flags)) {
    throw Error("a frame's memory cannot be mapped");
  }
  access_ = access;
}

void Frame::unmap() {
  if (std::exchange(access_, 0) != 0) gst_video_frame_unmap(&mapped_);
}

Luma Frame::luma() {
  map(GST_MAP_READ);
  const GstVideoFormatInfo* format = info_.finfo;
  Luma luma{.data = GST_VIDEO_FRAME_COMP_DATA(&mapped_, 0),
            .width = visible_.width,
            .height = visible_.height,
            .stride = GST_VIDEO_FRAME_COMP_STRIDE(&mapped_, 0),
            .step = format->pixel_stride[0],
            .limited_range = has_limited_range(info_)};
  if (GST_VIDEO_FORMAT_INFO_IS_RGB(format)) {
    luma.coding = Luma::Coding::kRgb;
    luma.data -= format->poffset[0];
    std::copy_n(format->poffset, luma.rgb.size(), luma.rgb.begin());
  } else if (format->depth[0] > 8) {
    luma.coding = Luma::Coding::kWord;
    luma.shift = static_cast<int>(format->shift[0] + format->depth[0]) - 8;
  }
  luma.data += visible_.y * luma.stride + visible_.x * luma.step;
  return luma;
}

Canvas Frame::canvas() {
  map(static_cast<GstMapFlags>(GST_MAP_READ | GST_MAP_WRITE));
  const GstVideoFormatInfo* format = info_.finfo;
  Canvas canvas{.size = stored_,
                .origin = visible_.tl(),
                .rgb = GST_VIDEO_FORMAT_INFO_IS_RGB(format),
                .limited_range = has_limited_range(info_)};
  if (info_.colorimetry.matrix > GST_VIDEO_COLOR_MATRIX_RGB) {
    gst_video_color_matrix_get_Kr_Kb(info_.colorimetry.matrix, &canvas.red_weight,
                                     &canvas.blue_weight);
  }
  for (guint i = 0; i < format->n_components; ++i) {
    // GStreamer 1.22 puts P010's V one byte after U, and not one word.
    const guint correction = format->depth[i] > 8 ? format->poffset[i] % 2 : 0;
    canvas.channels.push_back({.data = GST_VIDEO_FRAME_COMP_DATA(&mapped_, i) + correction,
                               .stride = GST_VIDEO_FRAME_COMP_STRIDE(&mapped_, i),
                               .step = format->pixel_stride[i],
                               .halvings = cv::Point(format->w_sub[i], format->h_sub[i]),
                               .depth = static_cast<int>(format->depth[i]),
                               .shift = static_cast<int>(format->shift[i])});
  }
  return canvas;
}

}  // namespace agelens
