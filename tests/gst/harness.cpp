#include "harness.hpp"

#include <gtest/gtest.h>

#include "align/five_point.hpp"
#include "base/error.hpp"
#include "elements/register.hpp"
#include "meta/event_message.hpp"
#include "record/json.hpp"
#include "record/names.hpp"

extern "C" [[gnu::weak]] void __lsan_disable();
extern "C" [[gnu::weak]] void __lsan_enable();

namespace agelens::testing {
namespace {

using Message = Owned<GstMessage, gst_message_unref>;
using Caps = Owned<GstCaps, gst_caps_unref>;

class GStreamer : public ::testing::Environment {
  void SetUp() override {
    g_setenv("GST_TRACERS", "leaks", TRUE);
    // gst_deinit never frees the tracer's factory, or the first list of log functions.
    if (__lsan_disable != nullptr) __lsan_disable();
    gst_init(nullptr, nullptr);
    if (__lsan_enable != nullptr) __lsan_enable();
    g_unsetenv("GST_TRACERS");
    gst_debug_set_threshold_for_name("GST_TRACER", GST_LEVEL_TRACE);
    gst_debug_remove_log_function(gst_debug_log_default);
    gst_debug_add_log_function(note_leak, nullptr, nullptr);
    g_log_set_always_fatal(static_cast<GLogLevelFlags>(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL));
    register_elements();
  }

  void TearDown() override {
    GList* tracers = gst_tracing_get_active_tracers();
    EXPECT_NE(tracers, nullptr) << "the leaks tracer is not running";
    g_list_free_full(tracers, gst_object_unref);
    gst_deinit();
  }

  static void note_leak(GstDebugCategory* /*category*/, GstDebugLevel /*level*/,
                        const gchar* /*file*/, const gchar* /*function*/, gint /*line*/,
                        GObject* /*object*/, GstDebugMessage* message, gpointer /*data*/) {
    const std::string_view text = gst_debug_message_get(message);
    if (text.starts_with("object-alive, type-name=(string)")) ADD_FAILURE() << text;
  }
};

[[maybe_unused]] const auto* const kEnvironment =
    ::testing::AddGlobalTestEnvironment(new GStreamer);

void convert(GstBuffer* from, GstVideoInfo from_info, GstBuffer* to, GstVideoInfo to_info) {
  GstVideoFrame in;
  GstVideoFrame out;
  if (!gst_video_frame_map(&in, &from_info, from, GST_MAP_READ) ||
      !gst_video_frame_map(&out, &to_info, to, GST_MAP_WRITE)) {
    throw Error("cannot map a frame");
  }
  GstVideoConverter* converter = gst_video_converter_new(&from_info, &to_info, nullptr);
  gst_video_converter_frame(converter, &in, &out);
  gst_video_converter_free(converter);
  gst_video_frame_unmap(&in);
  gst_video_frame_unmap(&out);
}

/// Views a continuous picture as a frame, whose layout goes to `info`.
Buffer view(const cv::Mat& picture, GstVideoInfo& info) {
  const GstVideoFormat format =
      picture.channels() == 1 ? GST_VIDEO_FORMAT_GRAY8 : GST_VIDEO_FORMAT_BGR;
  gst_video_info_set_format(&info, format, picture.cols, picture.rows);
  info.stride[0] = static_cast<int>(picture.step);
  info.size = picture.step * picture.rows;
  return Buffer(gst_buffer_new_wrapped_full(GstMemoryFlags{}, picture.data, info.size, 0, info.size,
                                            nullptr, nullptr));
}

void note(Messages& messages, GstMessage* message) {
  if (const std::optional<Event> event = read_event(message)) messages.events.push_back(*event);
  const bool is_error = GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR;
  if (!is_error && GST_MESSAGE_TYPE(message) != GST_MESSAGE_WARNING) return;
  GError* error = nullptr;
  (is_error ? gst_message_parse_error : gst_message_parse_warning)(message, &error, nullptr);
  (is_error ? messages.errors : messages.warnings).emplace_back(error->message);
  g_error_free(error);
}

}  // namespace

std::string Video::caps() const {
  return cv::format("video/x-raw,format=%s,width=%d,height=%d,framerate=%d/1%s", format.c_str(),
                    size.width, size.height, fps, more.c_str());
}

GstVideoInfo Video::info() const {
  GstVideoInfo info;
  if (!gst_video_info_from_caps(&info, Caps(gst_caps_from_string(caps().c_str())).get())) {
    throw Error("bad caps: " + caps());
  }
  return info;
}

Buffer buffer_of(const cv::Mat& picture, const Video& video) {
  const GstVideoInfo info = video.info();
  Buffer buffer(gst_buffer_new_allocate(nullptr, info.size, nullptr));
  gst_buffer_memset(buffer.get(), 0, 0, info.size);
  const cv::Mat continuous = picture.clone();
  GstVideoInfo plain;
  const Buffer source = view(continuous, plain);
  plain.fps_n = info.fps_n;
  plain.interlace_mode = info.interlace_mode;
  convert(source.get(), plain, buffer.get(), info);
  return buffer;
}

cv::Mat picture_of(GstBuffer* buffer, const Video& video) {
  cv::Mat picture(video.size, CV_8UC3);
  GstVideoInfo plain;
  const Buffer target = view(picture, plain);
  plain.fps_n = video.fps;
  convert(buffer, video.info(), target.get(), plain);
  return picture;
}

FrameRecord record_of(const Buffer& buffer) {
  std::optional<FrameRecord> record = buffer ? read_record(buffer.get()) : std::nullopt;
  if (!record) throw Error(buffer ? "the buffer has no record" : "no buffer came out");
  return *record;
}

Face only_face(const FrameRecord& record) {
  if (record.faces.size() == 1) return record.faces[0];
  throw Error("expected one face in " + to_json(record));
}

Age age_of(const Face& face) {
  if (!face.age) throw Error("the face has no age");
  return *face.age;
}

FrameRecord record_with(const std::vector<cv::Rect2f>& boxes) {
  FrameRecord record{.source = "door", .width = 320, .height = 240};
  for (const cv::Rect2f& box : boxes) {
    record.live.push_back(record.live.size() + 1);
    record.faces.push_back({{box, mean_landmarks(box), 0.9F}, record.live.back()});
  }
  return record;
}

void Messages::drain(GstBus* bus) {
  while (const Message message{gst_bus_pop(bus)}) note(*this, message.get());
}

std::string Messages::lives() const {
  std::string text;
  for (const Event& event : events) {
    if (event.type == EventType::kUpdate) continue;
    text += std::string(text.empty() ? "" : " ") + name_of(event.type);
    if (event.reason) text += std::string(":") + name_of(*event.reason);
  }
  return text;
}

Harness::Harness(const std::string& description, const Video& video)
    : harness_(gst_harness_new_parse(description.c_str())) {
  gst_element_set_bus(harness_->element, bus_);
  set_video(video);
}

Harness::~Harness() {
  gst_bus_set_flushing(bus_, TRUE);  // Messages hold their senders.
  gst_harness_teardown(harness_);
  gst_object_unref(bus_);
}

void Harness::set_video(const Video& video) {
  video_ = video;
  gst_harness_set_src_caps_str(harness_, video.caps().c_str());
}

Buffer Harness::stamped(Buffer buffer) {
  GST_BUFFER_PTS(buffer.get()) = next_pts_;
  next_pts_ += GST_SECOND / (video_.fps > 0 ? video_.fps : 25);
  return buffer;
}

Buffer Harness::push(Buffer buffer) {
  flow_ = gst_harness_push(harness_, buffer.release());
  while (GstEvent* event = gst_harness_try_pull_upstream_event(harness_)) gst_event_unref(event);
  return Buffer(gst_harness_try_pull(harness_));
}

FrameRecord Harness::show(const cv::Mat& picture, int frames) {
  const Buffer original = buffer_of(picture, video_);
  Buffer last;
  for (int i = 0; i < frames; ++i) last = push(stamped(Buffer(gst_buffer_copy(original.get()))));
  return record_of(last);
}

void Harness::send(GstEvent* event) {
  gst_harness_push_event(harness_, event);
}

void Harness::flush() {
  send(gst_event_new_flush_start());
  send(gst_event_new_flush_stop(TRUE));
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  send(gst_event_new_segment(&segment));
}

void Harness::set_state(GstState state) {
  ASSERT_EQ(gst_element_set_state(harness_->element, state), GST_STATE_CHANGE_SUCCESS);
  // An element that has stopped has forgotten the stream. Linking anew sends its events again.
  const Owned<GstPad, gst_object_unref> sink(gst_pad_get_peer(harness_->srcpad));
  gst_pad_unlink(harness_->srcpad, sink.get());
  ASSERT_EQ(gst_pad_link_full(harness_->srcpad, sink.get(), GST_PAD_LINK_CHECK_NOTHING),
            GST_PAD_LINK_OK);
}

GstQuery* Harness::query_allocation() {
  const Caps caps(gst_caps_from_string(video_.caps().c_str()));
  GstQuery* query = gst_query_new_allocation(caps.get(), FALSE);
  gst_pad_peer_query(harness_->srcpad, query);
  return query;
}

GstElement* Harness::element(const char* name) {
  GstElement* found = gst_bin_get_by_name(GST_BIN(harness_->element), name);
  if (found == nullptr) throw Error(std::string("no element ") + name);
  gst_object_unref(found);
  return found;
}

void Harness::set(const char* name, const char* property, const std::string& value) {
  gst_util_set_object_arg(G_OBJECT(element(name)), property, value.c_str());
}

uint64_t Harness::stat(const char* name, const char* field) {
  GstStructure* stats = nullptr;
  g_object_get(element(name), "stats", &stats, nullptr);
  guint64 value = 0;
  EXPECT_TRUE(gst_structure_get_uint64(stats, field, &value)) << field;
  gst_structure_free(stats);
  return value;
}

const Messages& Harness::messages() {
  messages_.drain(bus_);
  return messages_;
}

Messages play(const std::string& description) {
  const Owned<GstElement, gst_object_unref> pipeline(
      gst_parse_launch_full(description.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, nullptr));
  if (!pipeline) throw Error("cannot build " + description);
  const Owned<GstBus, gst_object_unref> bus(gst_element_get_bus(pipeline.get()));
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  Messages messages;
  while (messages.errors.empty()) {
    const Message message(gst_bus_timed_pop(bus.get(), 120 * GST_SECOND));
    if (!message) messages.errors.emplace_back("the pipeline hangs");
    if (!message || GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_EOS) break;
    note(messages, message.get());
  }
  gst_element_set_state(pipeline.get(), GST_STATE_READY);
  messages.drain(bus.get());
  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  return messages;
}

}  // namespace agelens::testing
