#include "video/decoding.hpp"

#include <gst/base/gstbasetransform.h>
#include <gst/video/video.h>

#include <algorithm>
#include <array>

#include "elements/register.hpp"

namespace agelens {
namespace {

/// Codecs of screens and early video, which paint over their last frame. Unless they render
/// directly, gst-libav 1.22 gives every frame the time of the first.
constexpr std::array kRepainting = {
    "video/x-apple-video",  "video/x-camstudio",    "video/x-camtasia", "video/x-cinepak",
    "video/x-flash-screen", "video/x-msvideocodec", "video/x-rle",      "video/x-smc",
    "video/x-tscc",         "video/x-vmnc"};

/// gst-libav 1.22 crashes if it renders a pixel format that it does not know, such as 10-bit grey,
/// straight into GStreamer's memory. So only the usual formats are spared the copy.
GstPadProbeReturn render_directly_if_safe(GstPad* input, GstPadProbeInfo* info, void* /*data*/) {
  GstEvent* event = GST_PAD_PROBE_INFO_EVENT(info);
  if (GST_EVENT_TYPE(event) != GST_EVENT_CAPS) return GST_PAD_PROBE_OK;
  GstCaps* caps = nullptr;
  gst_event_parse_caps(event, &caps);
  const GstStructure* coded = gst_caps_get_structure(caps, 0);
  guint depth = 0;
  gst_structure_get_uint(coded, "bit-depth-luma", &depth);
  const bool usual = g_strcmp0(gst_structure_get_string(coded, "chroma-format"), "4:2:0") == 0 &&
                     (depth == 8 || depth == 10);
  const bool direct = usual || std::ranges::count(kRepainting, kind_of(caps)) > 0;
  g_object_set(GST_PAD_PARENT(input), "direct-rendering", direct ? TRUE : FALSE, nullptr);
  return GST_PAD_PROBE_OK;
}

void tune(GstBin* /*pipeline*/, GstBin* /*parent*/, GstElement* element, void* threads) {
  if (!GST_IS_VIDEO_DECODER(element)) return;
  if (has_property(element, "max-threads")) {
    set_properties(element, {{"max-threads", std::to_string(GPOINTER_TO_INT(threads))}});
  }
  if (has_property(element, "direct-rendering")) {
    gst_pad_add_probe(GST_VIDEO_DECODER_SINK_PAD(element), GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
                      render_directly_if_safe, nullptr, nullptr);
  }
}

}  // namespace

void start_gstreamer(bool web_proxy) {
  if (!web_proxy) g_setenv("GIO_USE_PROXY_RESOLVER", "dummy", FALSE);
  gst_init(nullptr, nullptr);
  register_elements();
}

std::string_view kind_of(const GstCaps* caps) {
  return caps == nullptr || gst_caps_get_size(caps) == 0
             ? ""
             : gst_structure_get_name(gst_caps_get_structure(caps, 0));
}

OwnedCaps caps_of(GstPad* pad) {
  GstCaps* current = gst_pad_get_current_caps(pad);
  return OwnedCaps(current != nullptr ? current : gst_pad_query_caps(pad, nullptr));
}

void tune_decoders(Pipeline& pipeline, int threads) {
  g_signal_connect(pipeline.get(), "deep-element-added", G_CALLBACK(tune),
                   GINT_TO_POINTER(threads));
}

std::vector<GstElement*> add_upright_steps(Pipeline& pipeline, const char* direction) {
  GstElement* flip = pipeline.add("videoflip", {{"video-direction", direction}});
  // In GStreamer 1.22 it would copy every frame until a tag changed its direction.
  gst_base_transform_set_passthrough(GST_BASE_TRANSFORM(flip),
                                     std::string_view(direction) == "auto" ? TRUE : FALSE);
  return {pipeline.add("videoconvert"), pipeline.add("videoscale", {{"add-borders", "false"}}),
          pipeline.add("capsfilter", {{"caps", "video/x-raw,pixel-aspect-ratio=1/1"}}), flip};
}

}  // namespace agelens
