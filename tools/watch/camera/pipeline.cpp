#include "watch/camera/pipeline.hpp"

#include <fmt/core.h>
#include <gio/gio.h>

#include "base/error.hpp"
#include "common/upright.hpp"

namespace agelens::watch {
namespace {

constexpr guint kJitterMilliseconds = 200;
constexpr guint64 kConnectMicroseconds = 5 * G_USEC_PER_SEC;
constexpr guint kBacklogBytes = 32 << 20;

/// The pipeline owns the result.
GstElement* child(GstElement* pipeline, const char* name) {
  GstElement* element = gst_bin_get_by_name(GST_BIN(pipeline), name);
  gst_object_unref(element);
  return element;
}

bool has_property(GstElement* element, const char* name) {
  return g_object_class_find_property(G_OBJECT_GET_CLASS(element), name) != nullptr;
}

/// Asks the camera for its first video stream alone: no sound is ever received.
gboolean select_stream(GstElement* source, guint /*index*/, GstCaps* caps, gpointer /*data*/) {
  const char* media = gst_structure_get_string(gst_caps_get_structure(caps, 0), "media");
  if (g_strcmp0(media, "video") != 0 || g_object_get_data(G_OBJECT(source), "chosen") != nullptr) {
    return FALSE;
  }
  g_object_set_data(G_OBJECT(source), "chosen", source);
  return TRUE;
}

void link_video(GstElement* /*parser*/, GstPad* pad, gpointer next) {
  g_autoptr(GstCaps) current = gst_pad_get_current_caps(pad);
  g_autoptr(GstCaps) caps =
      current != nullptr ? gst_caps_ref(current) : gst_pad_query_caps(pad, {});
  if (gst_caps_get_size(caps) == 0) return;
  const std::string_view kind = gst_structure_get_name(gst_caps_get_structure(caps, 0));
  g_autoptr(GstPad) input = gst_element_get_static_pad(GST_ELEMENT(next), "sink");
  if (kind.starts_with("video/") || kind.starts_with("image/")) gst_pad_link(pad, input);
}

/// The cameras are what runs in parallel. And a smeared picture is worse than none.
void tune(GstBin* /*pipeline*/, GstBin* /*parent*/, GstElement* element, gpointer udp) {
  if (has_property(element, "output-corrupt") && has_property(element, "max-threads")) {
    g_object_set(element, "output-corrupt", FALSE, "max-threads", 1, nullptr);
  }
  if (udp != nullptr && has_property(element, "wait-for-keyframe")) {
    g_object_set(element, "wait-for-keyframe", TRUE, nullptr);
  }
}

void set_up_rtsp(GstElement* source, const CameraConfig& camera, const std::string& password) {
  g_object_set(source, "latency", kJitterMilliseconds, "tcp-timeout", kConnectMicroseconds,
               nullptr);
  const bool tls = camera.url.location.starts_with("rtsps:");
  gst_util_set_object_arg(G_OBJECT(source), "protocols",
                          tls          ? "tcp+tls"
                          : camera.udp ? "udp"
                                       : "tcp");
  if (!camera.url.user.empty()) {
    g_object_set(source, "user-id", camera.url.user.c_str(), "user-pw", password.c_str(), nullptr);
  }
  if (tls && !camera.ca_file.empty()) {
    g_autoptr(GError) error = nullptr;
    g_autoptr(GTlsDatabase) authorities = g_tls_file_database_new(camera.ca_file.c_str(), &error);
    if (authorities == nullptr) throw Error(camera.ca_file + ": " + error->message);
    g_object_set(source, "tls-database", authorities, nullptr);
  }
  g_signal_connect(source, "select-stream", G_CALLBACK(select_stream), nullptr);
}

void set_up_analysis(GstElement* pipeline, const CameraConfig& camera) {
  GstElement* detect = child(pipeline, "detect");
  g_object_set(detect, "source", camera.name.c_str(), "zones", zones_text(camera.zones).c_str(),
               "min-size", static_cast<guint>(camera.min_size), nullptr);
  if (camera.threshold) g_object_set(detect, "threshold", *camera.threshold, nullptr);
  g_object_set(child(pipeline, "estimate"), "model", camera.model.c_str(), "age-limit",
               camera.age_limit, nullptr);
}

}  // namespace

Pipeline make_pipeline(const CameraConfig& camera, const std::string& password) {
  // Users' text goes into properties only, never into the description.
  const bool recording = camera.url.recording;
  const std::string description = fmt::format(
      "{} name=source ! parsebin name=parse {} "
      "queue name=backlog max-size-buffers=0 max-size-time=0 max-size-bytes={} ! decodebin ! "
      "videoconvert name=decoded ! videoscale add-borders=false ! "
      "video/x-raw,pixel-aspect-ratio=1/1 ! videoflip name=flip ! "
      "agefacedetect name=detect ! agefocus ! ageestimate name=estimate ! "
      "fakesink name=sink sync=false async=false enable-last-sample=false",
      recording ? "filesrc" : "rtspsrc",
      recording ? "clocksync name=pace sync-to-first=true !" : "", kBacklogBytes);
  g_autoptr(GError) error = nullptr;
  GstElement* made =
      gst_parse_launch_full(description.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (made == nullptr) throw Error(fmt::format("GStreamer is incomplete: {}", error->message));
  Pipeline pipeline(GST_ELEMENT(gst_object_ref_sink(made)));

  GstElement* source = child(made, "source");
  g_object_set(source, "location", camera.url.location.c_str(), nullptr);
  if (!recording) set_up_rtsp(source, camera, password);
  g_signal_connect(child(made, "parse"), "pad-added", G_CALLBACK(link_video),
                   child(made, recording ? "pace" : "backlog"));
  g_signal_connect(made, "deep-element-added", G_CALLBACK(tune), GINT_TO_POINTER(camera.udp));
  turn_by_tags(child(made, "flip"));
  set_up_analysis(made, camera);
  return pipeline;
}

}  // namespace agelens::watch
