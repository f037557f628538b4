// agepublish sends out the records on its buffers, and the events that follow from them: as JSON
// Lines to files, as JSON to an MQTT broker, and as ONVIF metadata on its `onvif` pad.
//
//   gst-launch-1.0 filesrc location=clip.mp4 ! decodebin ! agefacedetect ! agefocus !
//       ageestimate ! agepublish frames-location=frames.jsonl events-location=- ! fakesink

#include "elements/mqtt_output.hpp"
#include "elements/types.hpp"
#include "host/side_pad.hpp"
#include "meta/age_meta.hpp"
#include "record/json.hpp"
#include "record/line_file.hpp"
#include "record/onvif.hpp"

namespace agelens {
namespace {

constexpr const char* kOnvifPad = "onvif";

/// An element that is started again, as after a camera's loss, keeps what it has written.
void open_file(std::optional<LineFile>& file, GstElement* element, const PropertyValues& settings,
               const char* property) {
  const std::string path = settings.text(property);
  if (path.empty()) return;
  const auto* before = static_cast<const char*>(g_object_get_data(G_OBJECT(element), property));
  file.emplace(path, settings.flag("append") || (before != nullptr && path == before));
  g_object_set_data_full(G_OBJECT(element), property, g_strdup(path.c_str()), g_free);
}

class Publish : public Stage {
 public:
  Publish(GstElement* element, const PropertyValues& settings) : Stage(element) {
    if (!settings.text("address").empty()) mqtt_.emplace(element, settings);
    open_file(frames_file_, element, settings, "frames-location");
    open_file(events_file_, element, settings, "events-location");
  }

  void process(Frame& frame, const Moment& moment) override {
    if (mqtt_) mqtt_->watch();
    std::optional<FrameRecord> record = read_record(frame.buffer());
    if (!record) return note_missing_record();
    const bool restarted = std::exchange(restarted_, false) || moment.jumped;
    const std::vector<Event> events =
        deriver_.observe(*record, restarted ? EndReason::kRestart : EndReason::kLeft);
    publish(events);
    if (frames_file_) frames_file_->write(to_json(*record));

    // For files, the host's clock is made to keep pace with the video.
    host_utc_ = std::max(host_utc_ + moment.clock - std::exchange(clock_, moment.clock),
                         static_cast<double>(g_get_real_time()) / G_USEC_PER_SEC);
    pts_ = GST_BUFFER_PTS(frame.buffer());
    last_ = std::move(*record);
    push_onvif(events, GST_BUFFER_DURATION(frame.buffer()));
  }

  void interrupt(EndReason reason) override {
    // Behind a funnel, streams take turns. Each one's own records say which of its tracks are over.
    restarted_ = reason == EndReason::kRestart;
    if (restarted_) return;
    const std::vector<Event> events = deriver_.close(reason);
    publish(events);
    last_.faces.clear();
    const bool flowing = reason == EndReason::kEos || reason == EndReason::kLeft;
    if (flowing && !events.empty()) push_onvif(events, 0);
    if (reason == EndReason::kFlush) note_ends(events);
    if (mqtt_ && (reason == EndReason::kEos || (reason == EndReason::kStop && !events.empty()))) {
      mqtt_->finish();
    }
  }

  [[nodiscard]] Counts counts() const override {
    if (!mqtt_) return {events_, missing_};
    const MqttStatus& status = mqtt_->status();
    return {events_, missing_, status.sent, status.queued, status.dropped};
  }

 private:
  void publish(const std::vector<Event>& events) {
    events_ += events.size();
    // The broker first: it must get each `end` even when the disk is full.
    if (mqtt_) {
      for (const Event& event : events) mqtt_->publish(event, to_json(event));
    }
    if (events_file_) {
      for (const Event& event : events) events_file_->write(to_json(event));
    }
  }

  void note_ends(const std::vector<Event>& events) {
    for (const Event& event : events) {
      if (event.type == EventType::kEnd) ended_.push_back(event.track);
    }
  }

  void push_onvif(const std::vector<Event>& events, GstClockTime duration) {
    if (SidePad pad(element(), kOnvifPad); pad) {
      note_ends(events);
      pad.push(to_onvif(last_, ended_, host_utc_), pts_, duration);
    }
    ended_.clear();
  }

  void note_missing_record() {
    if (missing_++ > 0) return;
    post_warning(element(),
                 "a frame has no record to publish: put agefacedetect before agepublish, and after "
                 "anything that crops or turns the picture");
  }

  std::optional<LineFile> frames_file_;
  std::optional<LineFile> events_file_;
  std::optional<MqttOutput> mqtt_;
  EventDeriver deriver_;
  bool restarted_ = false;
  uint64_t events_ = 0;
  uint64_t missing_ = 0;

  // For the next ONVIF document.
  FrameRecord last_;
  std::vector<TrackId> ended_;
  GstClockTime pts_ = GST_CLOCK_TIME_NONE;
  double clock_ = 0;
  double host_utc_ = 0;
};

std::vector<Property> properties() {
  std::vector<Property> all = MqttOutput::properties();
  all.push_back({g_param_spec_string(
      "frames-location", "Frames file",
      "The file that gets a line of JSON for each frame. '-' is standard output", nullptr,
      kFixed)});
  all.push_back({g_param_spec_string(
      "events-location", "Events file",
      "The file that gets a line of JSON for each new, update and end. '-' is standard output",
      nullptr, kFixed)});
  all.push_back({g_param_spec_boolean(
      "append", "Append",
      "Add to files that exist, and do not replace them. An element that is restarted always adds",
      FALSE, kFixed)});
  return all;
}

}  // namespace

ElementType publish_type() {
  return {.name = "agepublish",
          .type_name = "GstAgePublish",
          .title = "Age publisher",
          .classification = "Filter/Metadata/Video",
          .description =
              "Publishes frame records and track events as JSON Lines, over MQTT, and as "
              "ONVIF metadata on the 'onvif' pad",
          .properties = properties(),
          .counters = {"events", "missing", "mqtt-sent", "mqtt-queued", "mqtt-dropped"},
          .stats_description =
              "Totals since the start: frames; events; frames missing a record; "
              "MQTT messages sent, still queued, and dropped from a full queue",
          .make = make_stage<Publish>,
          .side_pad = kOnvifPad,
          .side_caps = "application/x-onvif-metadata, parsed=(boolean)true"};
}

}  // namespace agelens
