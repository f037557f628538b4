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

}  // namespace

void Feed::filter(GstElement* element, const char* pad, bool (Feed::*passes)(GstPad*, GstBuffer*)) {
  pipeline_.probe(
      element, pad, GST_PAD_PROBE_TYPE_BUFFER, [this, passes](GstPad* at, GstPadProbeInfo* info) {
        return (this->*passes)(at, GST_PAD_PROBE_INFO_BUFFER(info)) ? GST_PAD_PROBE_OK
                                                                    : GST_PAD_PROBE_DROP;
      });
}

Feed::Feed(const CameraConfig& camera, const std::string& password, Shedder& shedder,
           Receiver receiver)
    : camera_(camera),
      shedder_(shedder),
      pipeline_(camera, password),
      receiver_(std::move(receiver)) {
  filter(pipeline_.backlog, "sink", &Feed::on_arrival);
  filter(pipeline_.backlog, "src", &Feed::on_departure);
  filter(pipeline_.decoded, "sink", &Feed::on_picture);
  filter(pipeline_.sink, "sink", &Feed::on_record);
  // If this fails, the reason is on the bus.
  gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING);
}

Feed::~Feed() {
  mute();
  pipeline_.stop();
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

std::optional<Loss> Feed::next_trouble() {
  if (const OwnedMessage message =
          pipeline_.next_message(kTick, GST_MESSAGE_ERROR | GST_MESSAGE_EOS)) {
    return GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_ERROR ? explain_error(message.get())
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
