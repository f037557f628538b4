#include "archive/media/playback.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <string_view>

#include "archive/container/container.hpp"
#include "archive/container/mp4.hpp"
#include "archive/container/mpeg.hpp"
#include "archive/faults.hpp"
#include "video/decoding.hpp"

namespace agelens {
namespace {

constexpr GstClockTime kPoll = 100 * GST_MSECOND;
constexpr int kPollsToDrain = 100;
constexpr int kPollsToGiveUp = 10;
constexpr const char* kPlainFormats = "-pix_fmt yuv420p -ac 2 ";

std::atomic<bool> stop_asked = false;

/// `timeout` and other wrappers deliver one request as two signals, so only a later one insists.
void ask_to_stop(int number) {
  constexpr int64_t kOneRequest = 2'000'000;  // Microseconds.
  static std::atomic<int64_t> first = 0;
  const int64_t now = g_get_monotonic_time();
  if (int64_t before = 0;
      !first.compare_exchange_strong(before, now) && now - before > kOneRequest) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
  stop_asked = true;
}

void refuse_huge_frames(const GstCaps* caps) {
  int width = 0;
  int height = 0;
  if (kind_of(caps).empty()) return;
  gst_structure_get(gst_caps_get_structure(caps, 0), "width", G_TYPE_INT, &width, "height",
                    G_TYPE_INT, &height, nullptr);
  refuse_huge_frame(width, height);
}

bool is_interlaced(const GstCaps* caps) {
  GstVideoInfo info;
  return gst_caps_is_fixed(caps) != FALSE && gst_video_info_from_caps(&info, caps) != FALSE &&
         GST_VIDEO_INFO_IS_INTERLACED(&info);
}

/// Alters what a file source reads, and never the file.
Pipeline::Probe patching(const BytePatch& patch) {
  return [patch](GstPad* /*pad*/, GstPadProbeInfo* info) {
    auto*& buffer = reinterpret_cast<GstBuffer*&>(info->data);
    const uint64_t at = patch.offset - GST_BUFFER_OFFSET(buffer);  // Huge if the buffer is later.
    if (at < gst_buffer_get_size(buffer)) {
      buffer = gst_buffer_make_writable(buffer);
      gst_buffer_fill(buffer, at, patch.bytes.data(), patch.bytes.size());
    }
    return GST_PAD_PROBE_OK;
  };
}

/// A pipe cannot be read ahead or again, so its first bytes are kept, and checked as they pass.
Pipeline::Probe keeping_opening(const Recording& recording, std::vector<char>& opening) {
  return [&](GstPad* /*pad*/, GstPadProbeInfo* info) {
    GstBuffer* buffer = GST_PAD_PROBE_INFO_BUFFER(info);
    const size_t before = opening.size();
    opening.resize(before + gst_buffer_get_size(buffer));
    gst_buffer_extract(buffer, 0, opening.data() + before, opening.size() - before);
    if (before == 0) check_kind(recording, Headers(opening).head());
    return opening.size() < kMpegOpening ? GST_PAD_PROBE_OK : GST_PAD_PROBE_REMOVE;
  };
}

void count_buffers(GstPad* pad, std::atomic<int64_t>& count) {
  const auto add = [](GstPad* /*pad*/, GstPadProbeInfo* /*info*/, void* sum) {
    ++*static_cast<std::atomic<int64_t>*>(sum);
    return GST_PAD_PROBE_OK;
  };
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, add, &count, nullptr);
}

/// decodebin loses an error that a demuxer posts while it is being plugged in, and then waits for
/// ever. Such a demuxer has paused without having found a stream.
bool has_dead_demuxer(GstElement* decoder) {
  const auto differs = [](const void* item, const void* /*wanted*/) {
    auto* element = GST_ELEMENT(g_value_get_object(static_cast<const GValue*>(item)));
    const OwnedPad sink(gst_element_get_static_pad(element, "sink"));
    return sink && element->numsrcpads == 0 && gst_pad_get_task_state(sink.get()) == GST_TASK_PAUSED
               ? 0
               : 1;
  };
  const Owned<GstIterator, gst_iterator_free> elements(gst_bin_iterate_recurse(GST_BIN(decoder)));
  GValue found = G_VALUE_INIT;
  if (gst_iterator_find_custom(elements.get(), differs, &found, nullptr) == FALSE) return false;
  g_value_unset(&found);
  return true;
}

}  // namespace

void stop_on_signals() {
  struct sigaction action {};
  action.sa_handler = ask_to_stop;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  std::signal(SIGXFSZ, SIG_IGN);  // A quota then fails the write, as a full disk does.
}

Playback::Playback(const Recording& recording, int decoder_threads) : recording_(recording) {
  if (stop_asked) throw RunError("interrupted");
  check_readable(recording);
  if (recording.uri.empty()) {
    decoder_ = pipeline_.add("decodebin");
    GstElement* file = pipeline_.add("filesrc", {{"location", recording.path}});
    Pipeline::link({file, decoder_});
    if (recording.is_file()) {
      for (const BytePatch& patch : mp4_patches(recording.path)) {
        pipeline_.probe(file, "src", GST_PAD_PROBE_TYPE_BUFFER, patching(patch));
      }
    } else {
      pipeline_.probe(file, "src", GST_PAD_PROBE_TYPE_BUFFER, keeping_opening(recording, opening_));
    }
  } else {
    decoder_ = pipeline_.add("uridecodebin", {{"uri", recording.uri}});
  }
  connect_decoder();
  tune_decoders(pipeline_, decoder_threads);

  // Decoding and analysis run side by side, and the queue is long enough to even out key frames and
  // searches.
  then("queue",
       {{"max-size-buffers", "16"}, {"max-size-bytes", "50000000"}, {"max-size-time", "0"}});
  const char* direction = recording.is_file() ? upright_direction(recording.path) : "auto";
  std::ranges::copy(add_upright_steps(pipeline_, direction), std::back_inserter(steps_));
  then([this](GstBuffer*& buffer, const GstVideoInfo& /*info*/) {
    ++frames_;
    if (GST_BUFFER_PTS_IS_VALID(buffer)) position_ = static_cast<int64_t>(GST_BUFFER_PTS(buffer));
  });
}

GstElement* Playback::then(const char* factory, Properties properties) {
  return steps_.emplace_back(pipeline_.add(factory, properties));
}

void Playback::then(FrameHandler handler) {
  pipeline_.probe(steps_.back(), "src", GST_PAD_PROBE_TYPE_BUFFER,
                  [handler = std::move(handler)](GstPad* pad, GstPadProbeInfo* probe) {
                    GstVideoInfo info;
                    gst_video_info_from_caps(&info, OwnedCaps(gst_pad_get_current_caps(pad)).get());
                    handler(reinterpret_cast<GstBuffer*&>(probe->data), info);
                    return GST_PAD_PROBE_OK;
                  });
}

void Playback::write_copy(bool with_audio) {
  with_audio_ = with_audio;
  then([](GstBuffer*& buffer, const GstVideoInfo& /*info*/) {
    if (GST_BUFFER_PTS_IS_VALID(buffer)) return;
    throw Error(
        "states no frame rate, which a copy needs; give it one with: "
        "ffmpeg -r RATE -i FILE timed.mp4");
  });
  steps_.push_back(encoder_.emplace(pipeline_, recording_.copy).video());
}

void Playback::connect_decoder() {
  const auto on_caps = +[](GstElement*, GstPad*, GstCaps* caps, Playback* self) -> gboolean {
    bool decode = false;
    self->pipeline_.guard([&] { decode = self->should_decode(caps); });
    return decode ? TRUE : FALSE;
  };
  const auto on_unknown = +[](GstElement*, GstPad*, GstCaps* caps, Playback* self) {
    self->pipeline_.guard([&] {
      if (!self->with_audio_ || !kind_of(caps).starts_with("audio/")) return;
      throw Error(fmt::format("no decoder is installed for its sound ({}); use --no-audio, or {}",
                              kind_of(caps), conversion_advice(self->recording_)));
    });
  };
  const auto on_pad = +[](GstElement*, GstPad* pad, Playback* self) {
    self->pipeline_.guard([&] { self->take_stream(pad); });
  };
  const auto on_all_pads = +[](GstElement*, Playback* self) { self->note_all_streams(); };
  g_signal_connect(decoder_, "autoplug-continue", G_CALLBACK(on_caps), this);
  g_signal_connect(decoder_, "unknown-type", G_CALLBACK(on_unknown), this);
  g_signal_connect(decoder_, "pad-added", G_CALLBACK(on_pad), this);
  g_signal_connect(decoder_, "no-more-pads", G_CALLBACK(on_all_pads), this);
}

bool Playback::should_decode(const GstCaps* caps) const {
  refuse_huge_frames(caps);
  return !kind_of(caps).starts_with("audio/") || (with_audio_ && !encoder_->copies(caps));
}

void Playback::take_stream(GstPad* pad) {
  if (has_all_streams_ && recording_.is_file()) {
    throw Error("changes its codecs or streams midway; " + conversion_advice(recording_));
  }
  const OwnedCaps caps = caps_of(pad);
  GstElement* taker = nullptr;
  if (kind_of(caps.get()) == "video/x-raw" && !has_video_.exchange(true)) {
    taker = steps_.front();
    if (is_interlaced(caps.get())) {
      const std::vector<GstElement*> extra = {
          pipeline_.add("videoconvert"), pipeline_.add("deinterlace", {{"fields", "top"}}), taker};
      Pipeline::link(extra);
      std::for_each(extra.rbegin() + 1, extra.rend(), gst_element_sync_state_with_parent);
      taker = extra.front();
    }
  } else if (with_audio_ && kind_of(caps.get()).starts_with("audio/")) {
    taker = encoder_->add_audio(caps.get());
    ++sound_tracks_;
  } else {
    if (kind_of(caps.get()) == "video/x-raw") count_buffers(pad, unread_frames_);
    return;
  }
  if (gst_pad_link(pad, OwnedPad(gst_element_get_static_pad(taker, "sink")).get()) !=
      GST_PAD_LINK_OK) {
    throw Error("decodes to a format that cannot be used; " + conversion_advice(recording_));
  }
}

void Playback::note_all_streams() {
  has_all_streams_ = true;
  // By the bus, so that it comes after any word of a missing decoder.
  if (!has_video_) GST_ELEMENT_ERROR(decoder_, STREAM, WRONG_TYPE, (nullptr), (nullptr));
}

void Playback::run(const std::function<void(double)>& progress) {
  if (!encoder_) then("fakesink", {{"sync", "false"}, {"enable-last-sample", "false"}});
  Pipeline::link(steps_);
  const bool truncated = recording_.is_file() && is_truncated(recording_.path);
  try {
    play(progress);
  } catch (const RunError&) {
    throw;
  } catch (const Error&) {
    if (!truncated) throw;
  }
  pipeline_.stop();
  if (truncated) {
    throw Error(frames_ > 0 ? fmt::format("is truncated after {} frames", frames_.load())
                            : "is truncated, and no frame can be read");
  }
  if (frames_ == 0) {
    throw Error("holds no frame that GStreamer can decode; " +
                conversion_advice(recording_, kPlainFormats));
  }
  if (unread_frames_ > 1 && recording_.is_file()) {  // One frame is a cover picture.
    throw Error(
        "holds several videos, and only the first was read; take video N, from 0, out with: "
        "ffmpeg -i FILE -map 0:v:N -c copy N.mkv");
  }
  if (with_audio_ &&
      sound_tracks_ <
          mpeg_sound_tracks(recording_.is_file() ? Headers(recording_.path) : Headers(opening_))) {
    throw Error(
        "has sound of a private type or in a further programme, which GStreamer cannot read; use "
        "--no-audio, or " +
        conversion_advice(recording_));
  }
  if (encoder_) encoder_->commit();
}

void Playback::play(const std::function<void(double)>& progress) {
  gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING);  // A failure comes by the bus too.
  int polls_stopping = 0;
  int polls_dead = 0;
  while (true) {
    if (const OwnedMessage message = pipeline_.next_message(
            kPoll, GST_MESSAGE_EOS | GST_MESSAGE_ERROR | GST_MESSAGE_ELEMENT)) {
      if (GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_EOS) return;
      if (GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_ERROR) explain(message.get());
      note_missing_plugin(message.get());
    }
    if (stop_asked) {
      if (recording_.is_file() || frames_ == 0 || polls_stopping > kPollsToDrain) {
        throw RunError("interrupted");
      }
      if (polls_stopping++ == 0) gst_element_send_event(pipeline_.get(), gst_event_new_eos());
    }
    polls_dead =
        !has_video_ && recording_.is_file() && has_dead_demuxer(decoder_) ? polls_dead + 1 : 0;
    if (polls_dead == kPollsToGiveUp) throw Error("is damaged: no stream can be found in it");
    if (int64_t duration = 0;
        frames_ > 0 &&
        gst_element_query_duration(steps_.front(), GST_FORMAT_TIME, &duration) != FALSE &&
        duration > 0) {
      progress(std::min(1.0, static_cast<double>(position_) / static_cast<double>(duration)));
    }
  }
}

void Playback::note_missing_plugin(GstMessage* message) {
  if (gst_message_has_name(message, "missing-plugin") == FALSE) return;
  const char* name = gst_structure_get_string(gst_message_get_structure(message), "name");
  if (name != nullptr && missing_plugin_.empty()) missing_plugin_ = name;
}

void Playback::explain(GstMessage* message) const {
  g_autoptr(GError) raw = nullptr;
  g_autofree char* detail = nullptr;
  gst_message_parse_error(message, &raw, &detail);
  const std::string cause = recording_.uri.empty() ? raw->message : without_secrets(raw->message);
  if (encoder_) encoder_->check(message, cause.c_str());

  if (!has_video_ && !missing_plugin_.empty()) {
    throw Error(
        fmt::format("needs a GStreamer plugin that is not installed ({}); install it, or {}",
                    missing_plugin_, conversion_advice(recording_)));
  }
  if (raw->domain == GST_STREAM_ERROR &&
      (raw->code == GST_STREAM_ERROR_WRONG_TYPE || raw->code == GST_STREAM_ERROR_TYPE_NOT_FOUND)) {
    throw Error("is not a video that GStreamer knows; if it is one, " +
                conversion_advice(recording_));
  }
  if (detail != nullptr && g_strrstr(detail, "not-negotiated") != nullptr) {
    throw Error("has a format of pixels or sound that GStreamer lacks; " +
                conversion_advice(recording_, kPlainFormats));
  }
  const std::string_view sender = GST_MESSAGE_SRC_NAME(message);
  const bool in_content = raw->domain == GST_STREAM_ERROR && recording_.is_file();
  throw Error(fmt::format("{} ({}, after {} frames){}", cause,
                          sender.substr(0, sender.find_last_not_of("0123456789") + 1),
                          frames_.load(), in_content ? "; " + conversion_advice(recording_) : ""));
}

}  // namespace agelens
