#include "watch/camera/feed.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "meta/age_meta.hpp"

namespace agelens::watch {
namespace {

/// Nothing arrives before the first key frame, and some cameras send one every ten seconds.
constexpr double kFirstFrameSeconds = 15;
constexpr double kUndecodedSeconds = 30;
constexpr GstClockTime kTick = 200 * GST_MSECOND;

void post_error(GstElement* element, const char* cause) {
  GST_ELEMENT_ERROR(element, STREAM, FAILED, ("%s", cause), (nullptr));
}

}  // namespace

template <bool (Feed::*kHandler)(GstPad*, GstBuffer*)>
void Feed::probe(const char* element, const char* pad) {
  g_autoptr(GstElement) owner = gst_bin_get_by_name(GST_BIN(pipeline_.get()), element);
  g_autoptr(GstPad) probed = gst_element_get_static_pad(owner, pad);
  const auto handle = [](GstPad* at, GstPadProbeInfo* info, gpointer self) {
    try {
      const bool pass = (static_cast<Feed*>(self)->*kHandler)(at, GST_PAD_PROBE_INFO_BUFFER(info));
      return pass ? GST_PAD_PROBE_OK : GST_PAD_PROBE_DROP;
    } catch (const std::exception& error) {
      post_error(GST_PAD_PARENT(at), error.what());
      return GST_PAD_PROBE_DROP;
    }
  };
  gst_pad_add_probe(probed, GST_PAD_PROBE_TYPE_BUFFER, handle, this, nullptr);
}

Feed::Feed(const CameraConfig& camera, const std::string& password, Shedder& shedder,
           Receiver receiver)
    : camera_(camera),
      shedder_(shedder),
      pipeline_(make_pipeline(camera, password)),
      bus_(gst_element_get_bus(pipeline_.get())),
      receiver_(std::move(receiver)) {
  probe<&Feed::on_arrival>("backlog", "sink");
  probe<&Feed::on_departure>("backlog", "src");
  probe<&Feed::on_picture>("decoded", "sink");
  probe<&Feed::on_record>("sink", "sink");
  // If this fails, the reason is on the bus.
  gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING);
}

Feed::~Feed() {
  mute();
  gst_element_set_state(pipeline_.get(), GST_STATE_NULL);
  gst_bus_set_flushing(bus_.get(), TRUE);
  shedder_.restart();
}

bool Feed::on_arrival(GstPad* /*pad*/, GstBuffer* /*buffer*/) {
  heard_at_ = steady_now();
  shedder_.arrive(heard_at_);
  return true;
}

bool Feed::on_departure(GstPad* /*pad*/, GstBuffer* buffer) {
  return shedder_.should_decode(steady_now(),
                                !GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_DELTA_UNIT));
}

bool Feed::on_picture(GstPad* /*pad*/, GstBuffer* /*buffer*/) {
  return shedder_.should_analyse(steady_now());
}

bool Feed::on_record(GstPad* pad, GstBuffer* buffer) {
  std::optional<FrameRecord> record = read_record(buffer);
  if (!record) return true;
  analysed_at_ = steady_now();
  record->utc = static_cast<double>(g_get_real_time()) / 1e6 - (analysed_at_ - shedder_.arrival());
  const std::scoped_lock lock(mutex_);
  if (receiver_) receiver_({*record, buffer, pad});
  return true;
}

std::optional<Loss> Feed::next_trouble() const {
  const auto kinds = static_cast<GstMessageType>(GST_MESSAGE_ERROR | GST_MESSAGE_EOS);
  g_autoptr(GstMessage) message = gst_bus_timed_pop_filtered(bus_.get(), kTick, kinds);
  if (message != nullptr) {
    return GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR ? explain_error(message)
                                                          : Loss{"its stream ended"};
  }
  const double now = steady_now();
  if (heard_at_ == 0) {
    const double patience = std::max(camera_.timeout, kFirstFrameSeconds);
    if (now - started_at_ > patience) return Loss{fmt::format("no video came in {} s", patience)};
  } else if (now - heard_at_ > camera_.timeout) {
    return Loss{fmt::format("it has been silent for {} s", camera_.timeout)};
  } else if (now - analysed_at_ > camera_.timeout + kUndecodedSeconds) {
    return Loss{"its video cannot be decoded"};
  }
  return std::nullopt;
}

std::optional<Loss> Feed::watch() {
  std::optional<Loss> loss = next_trouble();
  if (loss) mute();
  return loss;
}

void Feed::mute() {
  const std::scoped_lock lock(mutex_);
  receiver_ = nullptr;
}

}  // namespace agelens::watch
