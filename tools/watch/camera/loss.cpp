#include "watch/camera/loss.hpp"

#include <fmt/core.h>

namespace agelens::watch {

Loss explain_error(GstMessage* message) {
  g_autoptr(GError) error = nullptr;
  g_autofree char* debug = nullptr;
  gst_message_parse_error(message, &error, &debug);
  const std::string_view detail = debug != nullptr ? debug : "";
  if (detail.find("not-linked") != std::string::npos) return {"it holds no video"};
  if (detail.find("not-negotiated") != std::string::npos) {
    return {"its video is too large, or in a pixel format that GStreamer lacks; try 8-bit 4:2:0"};
  }
  if (std::string_view(G_OBJECT_TYPE_NAME(GST_MESSAGE_SRC(message))) != "GstRTSPSrc") {
    const bool missing = g_error_matches(error, GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN) ||
                         g_error_matches(error, GST_STREAM_ERROR, GST_STREAM_ERROR_CODEC_NOT_FOUND);
    return {missing ? "no decoder for its video is installed; try gstreamer1.0-libav"
                    : error->message};
  }

  g_autofree char* location = nullptr;
  g_object_get(GST_MESSAGE_SRC(message), "location", &location, nullptr);
  const bool tls = location != nullptr && g_str_has_prefix(location, "rtsps:");

  // rtspsrc's own words are vague, and its details quote the URL.
  switch (error->domain == GST_RESOURCE_ERROR ? error->code : 0) {
    case GST_RESOURCE_ERROR_NOT_AUTHORIZED:
      return {"it refuses the user or password, or wants a digest other than MD5", true};
    case GST_RESOURCE_ERROR_NOT_FOUND:
      return {"it has no stream at this path"};
    case GST_RESOURCE_ERROR_OPEN_READ_WRITE:
      return {tls ? "it cannot be reached, or its certificate is not trusted (see ca_file)"
                  : "it cannot be reached"};
    default:
      break;
  }
  const GstStructure* answer = nullptr;
  gst_message_parse_error_details(message, &answer);
  guint status = 0;
  if (answer != nullptr && gst_structure_get_uint(answer, "rtsp-status-code", &status)) {
    return {fmt::format("it answers with RTSP status {}", status), status == 403};
  }
  if (g_error_matches(error, GST_STREAM_ERROR, GST_STREAM_ERROR_CODEC_NOT_FOUND) ||
      g_error_matches(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS)) {
    return {"it offers no video, or none over this transport"};
  }
  if (detail.find("UDP packets") != std::string::npos) return {"no UDP packet arrives; try TCP"};
  return {"it does not answer, or not in RTSP"};
}

}  // namespace agelens::watch
