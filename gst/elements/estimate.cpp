// ageestimate gives each face `age` (years, smoothed over its track, with a 90% interval), and
// posts `new`, `update` and `end` as element messages named agelens-event.
//
//   gst-launch-1.0 -m filesrc location=clip.mp4 ! decodebin ! agefacedetect ! agefocus !
//       ageestimate ! fakesink

#include "elements/analyser.hpp"
#include "elements/types.hpp"
#include "meta/event_message.hpp"
#include "smooth/ager.hpp"

namespace agelens {
namespace {

class Estimate : public Annotator {
 public:
  Estimate(GstElement* element, const PropertyValues& settings)
      : Annotator(element, settings, Part::kAge), ager_(settings.text("model")) {}

  void configure(const PropertyValues& settings) override {
    settings_.interval = settings.whole("reclassify-interval");
    settings_.smoothing = settings.flag("smoothing");
    settings_.min_quality = settings.number("min-quality");
    settings_.limit = settings.number("age-limit");
  }

  void interrupt(EndReason reason) override {
    Annotator::interrupt(reason);
    ager_.reset();
    post(events_.close(reason));
  }

  [[nodiscard]] Counts counts() const override {
    return {ager_.readings(), ager_.deferred(), posted_};
  }

 private:
  void annotate(const Luma& luma, FrameRecord& record) override {
    ager_.age(luma, settings_, record);
  }

  void report(const FrameRecord& record, EndReason reason) override {
    post(events_.observe(record, reason));
  }

  void post(const std::vector<Event>& events) {
    for (const Event& event : events) {
      gst_element_post_message(element(), event_message(GST_OBJECT(element()), event));
    }
    posted_ += events.size();
  }

  Ager ager_;
  AgeSettings settings_;
  EventDeriver events_;
  uint64_t posted_ = 0;
};

std::vector<Property> properties() {
  const AgeSettings defaults;
  return {
      model_property("The age model: a shipped name or the path of an .agm file"),
      {g_param_spec_uint(
          "reclassify-interval", "Reading interval",
          "Frames between readings of a track's age. 1 is every frame. 0 reads until "
          "the age has settled, and then when a better frame arrives",
          0, G_MAXINT, defaults.interval, kLive)},
      {g_param_spec_boolean("smoothing", "Smoothing",
                            "Combine a track's readings, weighed by quality. Otherwise its age is "
                            "its latest reading",
                            defaults.smoothing, kLive)},
      {g_param_spec_double("min-quality", "Least quality",
                           "A face of lower quality is not read. A track has no age until one of "
                           "its frames was",
                           0, 1, defaults.min_quality, kLive)},
      {g_param_spec_double("age-limit", "Age limit",
                           "Years. Gives each age 'p_under' and a verdict: 'under', 'over' or "
                           "'unsure'. 0 is no limit",
                           0, kOldest, defaults.limit, kLive)},
      source_property()};
}

}  // namespace

ElementType estimate_type() {
  return {.name = "ageestimate",
          .type_name = "GstAgeEstimate",
          .title = "Age estimator",
          .classification = "Filter/Analyzer/Video",
          .description =
              "Gives each track a steady age with a 90% interval, and posts its events. "
              "Follows agefacedetect, or any detector that attaches 'face' regions",
          .properties = properties(),
          .counters = {"readings", "deferred", "events"},
          .stats_description =
              "Totals since the start: frames; readings of an age; readings "
              "deferred to bound a frame's cost; events posted",
          .make = make_stage<Estimate>};
}

}  // namespace agelens
