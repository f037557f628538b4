#include "watch/camera/pipeline.hpp"

#include <fmt/core.h>
#include <gio/gio.h>

#include "base/error.hpp"
#include "video/decoding.hpp"

namespace agelens::watch {
namespace {

constexpr guint kJitterMilliseconds = 200;
constexpr guint64 kConnectMicroseconds = 5 * G_USEC_PER_SEC;
constexpr guint kBacklogBytes = 32 << 20;

/// Asks the camera for its first video stream alone: no sound is ever received.
gboolean select_stream(GstElement* source, guint /*index*/, GstCaps* caps, gpointer /*data*/) {
  const char* media = gst_structure_get_string(gst_caps_get_structure(caps, 0), "media");
  if (g_strcmp0(media, "video") != 0 || g_object_get_data(G_OBJECT(source), "chosen") != nullptr) {
    return FALSE;
  }
  g_object_set_data(G_OBJECT(source), "chosen", source);
  return TRUE;
}

void link_stream(GstElement* /*maker*/, GstPad* pad, gpointer next) {
  const OwnedPad input(gst_element_get_static_pad(GST_ELEMENT(next), "sink"));
  gst_pad_link_full(pad, input.get(), GST_PAD_LINK_CHECK_NOTHING);
}

void link_video(GstElement* maker, GstPad* pad, gpointer next) {
  const OwnedCaps caps = caps_of(pad);
  const std::string_view kind = kind_of(caps.get());
  if (kind.starts_with("video/") || kind.starts_with("image/")) link_stream(maker, pad, next);
}

/// A smeared picture is worse than none.
void drop_damage(GstBin* /*pipeline*/, GstBin* /*parent*/, GstElement* element, gpointer udp) {
  if (has_property(element, "output-corrupt"))
    g_object_set(element, "output-corrupt", FALSE, nullptr);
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

}  // namespace

CameraPipeline::CameraPipeline(const CameraConfig& camera, const std::string& password)
    : backlog(add("queue", {{"max-size-buffers", "0"},
                            {"max-size-time", "0"},
                            {"max-size-bytes", std::to_string(kBacklogBytes)}})),
      sink(add("fakesink",
               {{"sync", "false"}, {"async", "false"}, {"enable-last-sample", "false"}})) {
  GstElement* source =
      add(camera.url.recording ? "filesrc" : "rtspsrc", {{"location", camera.url.location}});
  GstElement* parser = add("parsebin");
  GstElement* parsed = backlog;
  if (camera.url.recording) {
    parsed = add("clocksync", {{"sync-to-first", "true"}});
    link({source, parser});
    link({parsed, backlog});
  } else {
    set_up_rtsp(source, camera, password);
    g_signal_connect(source, "pad-added", G_CALLBACK(link_stream), parser);
  }
  g_signal_connect(parser, "pad-added", G_CALLBACK(link_video), parsed);

  GstElement* decoder = add("decodebin");
  link({backlog, decoder});
  tune_decoders(*this, 1);  // The cameras are what runs in parallel.
  g_signal_connect(get(), "deep-element-added", G_CALLBACK(drop_damage),
                   GINT_TO_POINTER(camera.udp));

  std::vector<GstElement*> steps = add_upright_steps(*this);
  decoded = steps.front();
  g_signal_connect(decoder, "pad-added", G_CALLBACK(link_video), decoded);
  GstElement* detector = add("agefacedetect", {{"source", camera.name},
                                               {"zones", zones_text(camera.zones)},
                                               {"min-size", std::to_string(camera.min_size)}});
  if (camera.threshold) g_object_set(detector, "threshold", *camera.threshold, nullptr);
  GstElement* estimator = add(
      "ageestimate", {{"model", camera.model}, {"age-limit", fmt::format("{}", camera.age_limit)}});
  steps.insert(steps.end(), {detector, add("agefocus"), estimator, sink});
  link(steps);
}

}  // namespace agelens::watch
