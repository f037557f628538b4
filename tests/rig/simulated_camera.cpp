// An RTSP camera on loopback that costs almost nothing: it replays H.264 that is already encoded.
//
//   simulated-camera --port 8554 --busy face.h264 --empty empty.h264 till=XXX.... door=X
//
// Both clips have ten frames a second, and a key frame each second. A stream's script says what
// each second shows: X is the busy clip, and . the empty one. Scripts loop in step with the wall
// clock, so a test knows when a face appeared. A stream called `sound` has audio before its video.

#include <gst/app/app.h>
#include <gst/rtsp-server/rtsp-server.h>

#include <list>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr gint64 kFramesASecond = 10;
constexpr gint64 kFrameMicroseconds = G_USEC_PER_SEC / kFramesASecond;

using Clip = std::vector<GstBuffer*>;

struct Viewer {
  GstElement* source;
  const char* script;
  gint64 first = -1;
  gint64 next = -1;
};

std::mutex mutex;
std::list<Viewer> viewers;

Clip load(const char* file) {
  g_autoptr(GstElement) pipeline = gst_parse_launch(
      "filesrc name=in ! h264parse ! video/x-h264,stream-format=byte-stream,alignment=au ! "
      "appsink name=out sync=false",
      nullptr);
  g_autoptr(GstElement) in = gst_bin_get_by_name(GST_BIN(pipeline), "in");
  g_autoptr(GstElement) out = gst_bin_get_by_name(GST_BIN(pipeline), "out");
  g_object_set(in, "location", file, nullptr);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  Clip clip;
  while (GstSample* sample = gst_app_sink_try_pull_sample(GST_APP_SINK(out), 30 * GST_SECOND)) {
    clip.push_back(gst_buffer_ref(gst_sample_get_buffer(sample)));
    gst_sample_unref(sample);
  }
  gst_element_set_state(pipeline, GST_STATE_NULL);
  clip.resize(clip.size() / kFramesASecond * kFramesASecond);
  if (clip.empty()) g_error("%s: not a second of H.264", file);
  return clip;
}

void broadcast(const Clip& busy, const Clip& empty, int every) {
  while (true) {
    g_usleep(kFrameMicroseconds - g_get_real_time() % kFrameMicroseconds);
    const gint64 now = g_get_real_time() / kFrameMicroseconds;
    const std::scoped_lock lock(mutex);
    for (Viewer& viewer : viewers) {
      // A newcomer, or anyone after a freeze, goes on from the next key frame.
      if (now - viewer.next > kFramesASecond) {
        viewer.next = (now + kFramesASecond - 1) / kFramesASecond * kFramesASecond;
      }
      if (viewer.first < 0) viewer.first = viewer.next;
      for (; viewer.next <= now; ++viewer.next) {
        if ((viewer.next - viewer.first) % every != 0) continue;
        const std::string_view script = viewer.script;
        const Clip& clip =
            script[viewer.next / kFramesASecond % script.size()] == 'X' ? busy : empty;
        GstBuffer* frame = gst_buffer_copy(clip[viewer.next % clip.size()]);
        frame->pts = frame->dts = (viewer.next - viewer.first) * kFrameMicroseconds * GST_USECOND;
        gst_app_src_push_buffer(GST_APP_SRC(viewer.source), frame);
      }
    }
  }
}

void on_unprepared(GstRTSPMedia* /*media*/, gpointer source) {
  const std::scoped_lock lock(mutex);
  if (viewers.remove_if([&](const Viewer& viewer) { return viewer.source == source; }) > 0) {
    gst_object_unref(source);
  }
}

void on_media(GstRTSPMediaFactory* /*factory*/, GstRTSPMedia* media, gpointer script) {
  g_autoptr(GstElement) bin = gst_rtsp_media_get_element(media);
  GstElement* source = gst_bin_get_by_name(GST_BIN(bin), "frames");
  g_signal_connect(media, "unprepared", G_CALLBACK(on_unprepared), source);
  const std::scoped_lock lock(mutex);
  viewers.push_back({source, static_cast<const char*>(script)});
}

void mount(GstRTSPServer* server, const std::string& name, char* script) {
  const std::string video =
      "appsrc name=frames is-live=true format=time leaky-type=downstream "
      "caps=video/x-h264,stream-format=byte-stream,alignment=au ! rtph264pay pt=96 name=";
  const std::string launch =
      name == "sound"
          ? "( audiotestsrc is-live=true ! mulawenc ! rtppcmupay name=pay0 " + video + "pay1 )"
          : "( " + video + "pay0 )";
  GstRTSPMediaFactory* factory = gst_rtsp_media_factory_new();
  gst_rtsp_media_factory_set_launch(factory, launch.c_str());
  gst_rtsp_media_factory_add_role(factory, "viewer", GST_RTSP_PERM_MEDIA_FACTORY_ACCESS,
                                  G_TYPE_BOOLEAN, TRUE, GST_RTSP_PERM_MEDIA_FACTORY_CONSTRUCT,
                                  G_TYPE_BOOLEAN, TRUE, nullptr);
  g_signal_connect(factory, "media-configure", G_CALLBACK(on_media), script);
  g_autoptr(GstRTSPMountPoints) mounts = gst_rtsp_server_get_mount_points(server);
  gst_rtsp_mount_points_add_factory(mounts, ('/' + name).c_str(), factory);
}

/// Digest authentication, as cameras have it.
void guard(GstRTSPServer* server, const char* password, const char* certificate) {
  g_autoptr(GstRTSPAuth) auth = gst_rtsp_auth_new();
  g_autoptr(GstRTSPToken) token =
      gst_rtsp_token_new(GST_RTSP_TOKEN_MEDIA_FACTORY_ROLE, G_TYPE_STRING, "viewer", nullptr);
  gst_rtsp_auth_set_supported_methods(auth, GST_RTSP_AUTH_DIGEST);
  if (password != nullptr) {
    gst_rtsp_auth_add_digest(auth, "user", password, token);
  } else {
    gst_rtsp_auth_set_default_token(auth, token);
  }
  if (certificate != nullptr) {
    g_autoptr(GTlsCertificate) own = g_tls_certificate_new_from_file(certificate, nullptr);
    gst_rtsp_auth_set_tls_certificate(auth, own);
  }
  gst_rtsp_server_set_auth(server, auth);
}

}  // namespace

int main(int argc, char** argv) {
  char* port = nullptr;
  char* busy = nullptr;
  char* empty = nullptr;
  char* password = nullptr;
  char* certificate = nullptr;
  int every = 1;
  const std::vector<GOptionEntry> entries = {
      {"port", 0, 0, G_OPTION_ARG_STRING, &port, "On 127.0.0.1"},
      {"busy", 0, 0, G_OPTION_ARG_FILENAME, &busy, "The clip for X"},
      {"empty", 0, 0, G_OPTION_ARG_FILENAME, &empty, "The clip for ."},
      {"password", 0, 0, G_OPTION_ARG_FILENAME, &password, "Of the user `user`"},
      {"tls", 0, 0, G_OPTION_ARG_FILENAME, &certificate, "A PEM file with certificate and key"},
      {"every", 0, 0, G_OPTION_ARG_INT, &every,
       "Send one frame in so many: 1, or a multiple of 10"},
      {}};
  g_autoptr(GOptionContext) options = g_option_context_new("NAME=SCRIPT...");
  g_option_context_add_main_entries(options, entries.data(), nullptr);
  if (!g_option_context_parse(options, &argc, &argv, nullptr) || port == nullptr ||
      busy == nullptr || empty == nullptr) {
    g_printerr("%s", g_option_context_get_help(options, TRUE, nullptr));
    return 2;
  }
  gst_init(nullptr, nullptr);
  std::thread(broadcast, load(busy), load(empty), every).detach();

  GstRTSPServer* server = gst_rtsp_server_new();
  gst_rtsp_server_set_address(server, "127.0.0.1");
  gst_rtsp_server_set_service(server, port);
  gst_rtsp_server_set_backlog(server, 128);
  gst_rtsp_thread_pool_set_max_threads(gst_rtsp_server_get_thread_pool(server), -1);
  guard(server, password, certificate);
  for (int i = 1; i < argc; ++i) {
    char** parts = g_strsplit(argv[i], "=", 2);
    if (g_strv_length(parts) != 2 || *parts[1] == '\0') g_error("%s: not NAME=SCRIPT", argv[i]);
    mount(server, parts[0], parts[1]);
  }
  if (gst_rtsp_server_attach(server, nullptr) == 0) g_error("cannot listen on port %s", port);
  g_main_loop_run(g_main_loop_new(nullptr, FALSE));
}
