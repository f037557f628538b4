#include "archive/media/encoder.hpp"

#include <gst/video/video.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "archive/media/recording.hpp"
#include "base/error.hpp"

namespace agelens {

struct Encoder::Format {
  std::string_view ending;
  const char* muxer;
  bool open_codecs;  ///< VP8 and Opus, in place of H.264 and AAC.
};

namespace {

constexpr std::array<Encoder::Format, 5> kFormats = {{{".mkv", "matroskamux", false},
                                                      {".mp4", "mp4mux", false},
                                                      {".m4v", "mp4mux", false},
                                                      {".mov", "qtmux", false},
                                                      {".webm", "webmmux", true}}};

const Encoder::Format* format_of(const std::filesystem::path& path) {
  const auto* format = std::ranges::find(kFormats, ending_of(path), &Encoder::Format::ending);
  if (format != kFormats.end()) return format;
  return is_stream(path) ? kFormats.data() : nullptr;  // Matroska needs no seeking.
}

GstPadProbeReturn drop_metadata(GstPad* /*pad*/, GstPadProbeInfo* info) {
  const GstEventType type = GST_EVENT_TYPE(GST_PAD_PROBE_INFO_EVENT(info));
  return type == GST_EVENT_TAG || type == GST_EVENT_TOC ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

/// x264enc would write closed captions again, and some cameras put their position there.
GstPadProbeReturn drop_captions(GstPad* /*pad*/, GstPadProbeInfo* info) {
  auto*& buffer = reinterpret_cast<GstBuffer*&>(info->data);
  while (gst_buffer_get_video_caption_meta(buffer) != nullptr) {
    buffer = gst_buffer_make_writable(buffer);
    gst_buffer_remove_meta(buffer, gst_buffer_get_meta(buffer, GST_VIDEO_CAPTION_META_API_TYPE));
  }
  return GST_PAD_PROBE_OK;
}

/// A long pause between frames comes as an event, which would overtake what the encoder holds.
GstPadProbeReturn drop_gaps(GstPad* /*pad*/, GstPadProbeInfo* info) {
  return GST_EVENT_TYPE(GST_PAD_PROBE_INFO_EVENT(info)) == GST_EVENT_GAP ? GST_PAD_PROBE_DROP
                                                                         : GST_PAD_PROBE_OK;
}

/// Keeps the encoder's wishes from reaching upstream, so that a copy never changes the analysis.
GstPadProbeReturn accept_any_video(GstPad* /*pad*/, GstPadProbeInfo* info) {
  GstQuery* query = GST_PAD_PROBE_INFO_QUERY(info);
  if (GST_QUERY_TYPE(query) != GST_QUERY_CAPS) return GST_PAD_PROBE_OK;
  GstCaps* filter = nullptr;
  gst_query_parse_caps(query, &filter);
  OwnedCaps raw(gst_caps_new_empty_simple("video/x-raw"));
  if (filter != nullptr)
    raw.reset(gst_caps_intersect_full(filter, raw.get(), GST_CAPS_INTERSECT_FIRST));
  gst_query_set_caps_result(query, raw.get());
  return GST_PAD_PROBE_HANDLED;
}

/// Muxers and players cope badly with a change of size, so later frames are fitted to the first.
GstPadProbeReturn hold_first_size(GstPad* filter_pad, GstPadProbeInfo* /*first buffer*/) {
  const OwnedCaps first(gst_pad_get_current_caps(filter_pad));
  const OwnedCaps held(gst_caps_new_empty_simple("video/x-raw"));
  for (const char* field : {"format", "width", "height", "pixel-aspect-ratio"}) {
    gst_caps_set_value(held.get(), field,
                       gst_structure_get_value(gst_caps_get_structure(first.get(), 0), field));
  }
  g_object_set(GST_PAD_PARENT(filter_pad), "caps", held.get(), nullptr);
  return GST_PAD_PROBE_REMOVE;
}

}  // namespace

bool can_encode(const std::filesystem::path& path) {
  return format_of(path) != nullptr;
}

Encoder::Encoder(Pipeline& pipeline, const std::filesystem::path& path)
    : pipeline_(pipeline),
      format_(*format_of(path)),
      file_(path),
      muxer_(pipeline.add(format_.muxer)),
      sink_(
          pipeline.add("fdsink", {{"fd", std::to_string(file_.descriptor())}, {"sync", "false"}})),
      video_(pipeline.add("queue", {{"max-size-buffers", "3"}, {"max-size-bytes", "0"}})) {
  Pipeline::link({muxer_, sink_});
  pipeline.probe(video_, "sink", GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, accept_any_video);
  pipeline.probe(video_, "sink", GST_PAD_PROBE_TYPE_BUFFER, drop_captions);
  pipeline.probe(video_, "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, drop_gaps);
  // Every player shows 8-bit 4:2:0, which needs even sides.
  GstElement* filter =
      pipeline.add("capsfilter", {{"caps",
                                   "video/x-raw,format=I420,pixel-aspect-ratio=1/1,"
                                   "width=[2,16384,2],height=[2,16384,2]"}});
  pipeline.probe(filter, "src", GST_PAD_PROBE_TYPE_BUFFER, hold_first_size);
  attach({video_, pipeline.add("videoconvert"), pipeline.add("videoscale"), filter,
          format_.open_codecs
              ? pipeline.add("vp8enc", {{"deadline", "1"},
                                        {"cpu-used", "4"},
                                        {"target-bitrate", "0"},
                                        {"max-quantizer", "24"}})
              : pipeline.add("x264enc",
                             {{"speed-preset", "ultrafast"},
                              // With these it is as faithful as veryfast, and a seventh larger, for
                              // 40% of the time.
                              {"option-string", "cabac=1:deblock=0,0:subme=1:8x8dct=1"},
                              {"pass", "qual"},
                              {"quantizer", "23"},
                              {"vbv-buf-capacity", "0"},
                              // Reordered frames would need an edit list to start with the sound.
                              {"bframes", "0"}})},
         "video_%u");
}

bool Encoder::copies(const GstCaps* audio) const {
  // Other codecs' headers can hold comments and pictures.
  const OwnedCaps aac(gst_caps_from_string("audio/mpeg,mpegversion=4,stream-format=raw"));
  return !format_.open_codecs && gst_caps_is_subset(audio, aac.get()) != FALSE &&
         gst_structure_has_field(gst_caps_get_structure(audio, 0), "codec_data") != FALSE;
}

GstElement* Encoder::add_audio(const GstCaps* audio) {
  std::vector<GstElement*> branch = {pipeline_.add("queue")};
  if (copies(audio)) {
    branch.push_back(pipeline_.add("aacparse"));  // matroskademux often states twice the true rate.
  } else {
    branch.insert(branch.end(), {pipeline_.add("audioconvert"), pipeline_.add("audioresample"),
                                 pipeline_.add(format_.open_codecs ? "opusenc" : "avenc_aac")});
  }
  attach(branch, "audio_%u");
  return branch.front();
}

void Encoder::attach(std::vector<GstElement*> branch, const char* muxer_pad) {
  // The muxer holds one stream back until the other, which an encoder may delay, has caught up.
  GstElement* last = branch.emplace_back(pipeline_.add(
      "queue",
      {{"max-size-buffers", "0"}, {"max-size-time", "0"}, {"max-size-bytes", "100000000"}}));
  pipeline_.probe(branch.front(), "sink", GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, drop_metadata);
  Pipeline::link(branch);
  if (gst_element_link_pads(last, "src", muxer_, muxer_pad) == FALSE) {
    throw Error("has sound that starts too late to be copied; use --no-audio");
  }
  std::for_each(branch.rbegin(), branch.rend(), gst_element_sync_state_with_parent);
}

void Encoder::check(GstMessage* error, const char* cause) const {
  if (GST_MESSAGE_SRC(error) == GST_OBJECT(sink_)) file_.fail(cause);
}

}  // namespace agelens
