#include "elements/composition.hpp"

#include "base/owned.hpp"

namespace agelens {
namespace {

/// `area` is the part of the decal that shows. The caller owns the result.
GstVideoOverlayRectangle* rectangle_of(const Decal& decal, const cv::Rect& area) {
  const auto [red, green, blue] = decal.colour;
  std::vector<uint32_t> pixels;
  pixels.reserve(area.area());
  const cv::Rect part = area - decal.area.tl();
  for (int y = part.y; y < part.br().y; ++y) {
    for (int x = part.x; x < part.br().x; ++x) {
      const uint32_t alpha = decal.opacity.empty() ? 255 : decal.opacity.at<uint8_t>(y, x);
      pixels.push_back(alpha << 24 | red << 16 | green << 8 | blue);
    }
  }
  const Owned<GstBuffer, gst_buffer_unref> buffer(
      gst_buffer_new_memdup(pixels.data(), pixels.size() * sizeof(uint32_t)));
  gst_buffer_add_video_meta(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE,
                            GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, area.width, area.height);
  return gst_video_overlay_rectangle_new_raw(buffer.get(), area.x, area.y, area.width, area.height,
                                             GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE);
}

}  // namespace

void attach_composition(const Frame& frame, const std::vector<Decal>& decals) {
  // Many sinks draw only a buffer's first composition, so join any that is there.
  GstVideoOverlayCompositionMeta* old =
      gst_buffer_get_video_overlay_composition_meta(frame.buffer());
  const Owned<GstVideoOverlayComposition, gst_video_overlay_composition_unref> composition(
      old != nullptr ? gst_video_overlay_composition_copy(old->overlay)
                     : gst_video_overlay_composition_new(nullptr));
  if (old != nullptr) gst_buffer_remove_meta(frame.buffer(), &old->meta);
  for (const Decal& decal : decals) {
    const cv::Rect area = decal.area & cv::Rect({}, frame.size());
    if (area.empty()) continue;
    GstVideoOverlayRectangle* rectangle = rectangle_of(decal, area);
    gst_video_overlay_composition_add_rectangle(composition.get(), rectangle);
    gst_video_overlay_rectangle_unref(rectangle);
  }
  gst_buffer_add_video_overlay_composition_meta(frame.buffer(), composition.get());
}

}  // namespace agelens
