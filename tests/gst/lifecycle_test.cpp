// Properties, errors and states.

#include <gtest/gtest.h>

#include <thread>

#include "harness.hpp"
#include "host/stage.hpp"
#include "meta/event_message.hpp"
#include "model/store.hpp"
#include "scenes.hpp"
#include "support/expect.hpp"
#include "support/records.hpp"
#include "support/support.hpp"

namespace agelens::testing {
namespace {

std::string error_starting(const std::string& element) {
  const Messages messages = play("videotestsrc num-buffers=2 ! " + element + " ! fakesink");
  return messages.errors.empty() ? "no error" : messages.errors[0];
}

TEST(Inspection, ExplainsEveryPropertyOfThePlugin) {
  const std::map<std::string, std::vector<std::string>> properties{
      {"agefacedetect",
       {"model", "threshold", "min-size", "inference-interval", "zones", "source"}},
      {"agefocus", {"model"}},
      {"ageestimate", {"model", "reclassify-interval", "smoothing", "min-quality", "age-limit"}},
      {"agepublish", {"frames-location", "events-location", "address", "topic"}},
      {"ageoverlay", {"mask"}}};
  for (const auto& [element, names] : properties) {
    const Outcome outcome = run({"gst-inspect-1.0", element});
    EXPECT_TRUE(holds(outcome.out, "Totals since the start"));
    EXPECT_EQ(outcome.err, "");
    for (const std::string& name : names) {
      const size_t line = outcome.out.find("\n  " + name + " ");
      ASSERT_NE(line, std::string::npos) << name;
      EXPECT_GT(outcome.out.find('\n', line + 1) - line, 50U) << name;
    }
  }
}

TEST(Errors, NameAModelThatIsMissingDamagedOrOfAnotherKind) {
  const Scratch scratch;
  for (const auto& [element, suffix] : std::map<std::string, std::string>{
           {"agefacedetect", ".finder.agm"}, {"agefocus", ".focus.agm"}, {"ageestimate", ".agm"}}) {
    const std::string path = scratch / ("bad" + suffix);
    const std::string setting = std::string(element).append(" model=").append(path);
    EXPECT_TRUE(holds(error_starting(setting), path + ": No such file"));
    const std::string good = read_file(locate_model("default", suffix));
    write_file(path, good.substr(0, good.size() - 9));
    EXPECT_TRUE(holds(error_starting(setting), path));
    write_file(path, read_file(locate_model("default", ".refiner.agm")));
    EXPECT_TRUE(holds(error_starting(setting), "its kind is"));
  }
}

TEST(Errors, NameABadZoneOrAFileThatCannotBeWritten) {
  EXPECT_TRUE(holds(error_starting("agefacedetect zones=till=0,0"), "zone 'till'"));
  const Scratch scratch;
  const std::string path = scratch / "absent/frames";
  EXPECT_TRUE(holds(error_starting("agepublish frames-location=" + path), path + ": No such file"));
  EXPECT_TRUE(holds(error_starting("agefacedetect ! agepublish frames-location=/dev/full"),
                    "/dev/full: No space left"));
}

class Thrower : public Stage {
 public:
  Thrower(GstElement* element, const PropertyValues& /*settings*/) : Stage(element) {}
  void process(Frame& /*frame*/, const Moment& /*moment*/) override { throw 7; }
  void interrupt(EndReason /*reason*/) override { throw std::bad_alloc(); }
  [[nodiscard]] Counts counts() const override { return {}; }
};

TEST(Errors, OfAnyKindStayInsideTheElement) {
  static const ElementType type{"thrower", "GstThrower", "Thrower", "Filter",           "Throws",
                                {},        {},           "",        make_stage<Thrower>};
  ASSERT_TRUE(register_element(nullptr, type));
  Harness harness("thrower");
  EXPECT_FALSE(harness.push(harness.frame(scene())));
  harness.flush();
  harness.set_state(GST_STATE_READY);
  EXPECT_EQ(harness.messages().errors,
            (std::vector<std::string>{"an unknown exception", "std::bad_alloc", "std::bad_alloc"}));
}

TEST(Properties, ChangeWhilePlaying) {
  Harness harness;
  const Face first = only_face(harness.show(scene(), 10));
  EXPECT_FALSE(age_of(first).limit);

  harness.set("estimate", "age-limit", "100");
  harness.set("estimate", "reclassify-interval", "1");
  harness.set("estimate", "smoothing", "false");
  harness.set("detect", "zones", "all=0,0 1,0 1,1 0,1");
  const Face face = only_face(harness.show(scene(), 5));
  EXPECT_EQ(age_of(face).limit.value_or(LimitCheck{}).verdict, Verdict::kUnder);
  EXPECT_EQ(age_of(face).samples, age_of(first).samples + 5);
  EXPECT_EQ(age_of(face).years, age_of(face).instant);
  EXPECT_EQ(face.zones, std::vector<std::string>{"all"});
  EXPECT_EQ(face.track, first.track);

  harness.set("estimate", "min-quality", "1");
  harness.set("detect", "inference-interval", "2");
  const uint64_t searched = harness.stat("detect", "searched");
  EXPECT_EQ(age_of(only_face(harness.show(scene(), 10))).samples, age_of(face).samples);
  EXPECT_EQ(harness.stat("detect", "searched"), searched + 5);
  harness.flush();
  EXPECT_FALSE(only_face(harness.show(scene(), 6)).age);

  for (const auto& [property, value] : {std::pair("min-size", "200"), {"threshold", "1"}}) {
    harness.set("detect", "min-size", "48");
    harness.set("detect", property, value);
    harness.flush();
    EXPECT_TRUE(harness.show(scene(), 6).faces.empty()) << property;
  }
}

TEST(Properties, ThatCannotBeUsedWhilePlayingAreRefusedWithAWarning) {
  Harness harness(kDetect + " source=door zones=\"all=0,0 1,0 1,1 0,1\"");
  harness.set("detect", "source", "window");
  harness.set("detect", "zones", "all=0,0");
  const FrameRecord record = harness.show(scene(), 8);
  EXPECT_EQ(record.source, "door");
  EXPECT_EQ(only_face(record).zones.size(), 1U);
  EXPECT_TRUE(holds(harness.messages().warnings.at(0), "'source' can be changed only in"));
  EXPECT_TRUE(holds(harness.messages().warnings.at(1), "zone 'all'"));

  harness.set_state(GST_STATE_READY);
  harness.set("detect", "source", "window");
  harness.set_state(GST_STATE_PLAYING);
  EXPECT_EQ(harness.show(scene()).source, "window");
}

TEST(Properties, MayBeUsedFromAnotherThreadAndFromABusHandler) {
  Harness harness(kChain + " ! ageoverlay name=overlay");
  const Owned<GstBus, gst_object_unref> bus(gst_element_get_bus(harness.raw()->element));
  const GstBusSyncHandler set_limit = [](GstBus*, GstMessage* message, gpointer) {
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ELEMENT) {
      g_object_set(GST_MESSAGE_SRC(message), "age-limit", 25.0, nullptr);
    }
    return GST_BUS_PASS;
  };
  gst_bus_set_sync_handler(bus.get(), set_limit, nullptr, nullptr);
  const std::jthread other([&](const std::stop_token& stop) {
    for (int i = 0; !stop.stop_requested(); ++i) {
      harness.set("detect", "zones", i % 2 == 0 ? "a=0,0 1,0 1,1" : "");
      harness.set("overlay", "mask", i % 3 == 0 ? "all" : "none");
      harness.stat("estimate", "readings");
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  });
  EXPECT_TRUE(age_of(only_face(harness.show(scene(), 100))).limit);
  EXPECT_EQ(harness.messages().lives(), "new");
}

TEST(Stats, CountTheWorkAndOutlastAStop) {
  Harness harness(kChain + " ! agepublish name=publish");
  EXPECT_EQ(harness.stat("detect", "frames"), 0U);
  const Face face = only_face(harness.show(scene(), 20));
  harness.set_state(GST_STATE_NULL);
  for (const char* name : {"detect", "focus", "estimate", "publish"})
    EXPECT_EQ(harness.stat(name, "frames"), 20U);
  EXPECT_EQ(harness.stat("detect", "tracks"), 1U);
  EXPECT_EQ(harness.stat("estimate", "readings"), static_cast<uint64_t>(age_of(face).samples));
  EXPECT_EQ(harness.stat("estimate", "events"), harness.messages().events.size());
  EXPECT_EQ(harness.stat("publish", "events"), harness.messages().events.size());
}

/// Each track has one `new` and then one `end`. Returns how many there were.
size_t count_paired(const std::vector<Event>& events) {
  EXPECT_EQ(broken_track(events), "");
  return std::ranges::count(events, EventType::kNew, &Event::type);
}

TEST(States, AndEventsInAnyOrderEndEachTrackOnce) {
  cv::RNG random(3);
  Harness harness(kChain + " ! agepublish name=publish ! ageoverlay");
  for (int step = 0; step < 200; ++step) {
    const std::array states{GST_STATE_NULL, GST_STATE_READY, GST_STATE_PAUSED};
    switch (random(9)) {
      case 0:
        for (int i = 0; i < 2; ++i) harness.set_state(states.at(random(states.size())));
        harness.set_state(GST_STATE_PLAYING);
        break;
      case 1:
        harness.send(gst_event_new_eos());
        [[fallthrough]];
      case 2:
        harness.flush();
        break;
      case 3:
        harness.set_time(random.uniform(0.0, 8.0));
        break;
      case 4:
        harness.send(gst_event_new_gap(random(12) * GST_SECOND, GST_CLOCK_TIME_NONE));
        break;
      case 5:
        harness.send(gst_event_new_stream_start(std::to_string(random(3)).c_str()));
        harness.set_video({.format = kFormats.at(random(kFormats.size()))});
        break;
      default:
        harness.show(random(4) == 0 ? empty_scene() : scene(random.uniform(60, 260)), 3);
    }
  }
  harness.set_state(GST_STATE_NULL);
  EXPECT_GT(count_paired(harness.messages().events), 15U);
  EXPECT_TRUE(harness.messages().errors.empty());
}

TEST(States, AndSeeksInARealPipelineEndEachTrackOnce) {
  const std::string description = std::string("filesrc location=") + kHelloClip +
                                  " ! qtdemux ! h264parse ! avdec_h264 max-threads=1 ! " + kChain +
                                  " ! agepublish ! ageoverlay ! fakesink";
  const Owned<GstElement, gst_object_unref> pipeline(
      gst_parse_launch(description.c_str(), nullptr));
  const auto settle = [&] {
    return gst_element_get_state(pipeline.get(), nullptr, nullptr, 120 * GST_SECOND) ==
           GST_STATE_CHANGE_SUCCESS;
  };
  gst_element_set_state(pipeline.get(), GST_STATE_PAUSED);
  ASSERT_TRUE(settle());
  const Owned<GstBus, gst_object_unref> bus(gst_element_get_bus(pipeline.get()));
  std::vector<Event> events;
  const GstBusSyncHandler keep = [](GstBus*, GstMessage* message, gpointer list) {
    if (const auto event = read_event(message))
      static_cast<std::vector<Event>*>(list)->push_back(*event);
    return GST_BUS_PASS;
  };
  Messages early;
  early.drain(bus.get());
  events = early.events;
  gst_bus_set_sync_handler(bus.get(), keep, &events, nullptr);
  for (const double rate : {1.0, -1.0, 2.0}) {
    const auto flags = static_cast<GstSeekFlags>(GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE);
    ASSERT_TRUE(gst_element_seek(pipeline.get(), rate, GST_FORMAT_TIME, flags, GST_SEEK_TYPE_SET,
                                 GST_SECOND / 2, GST_SEEK_TYPE_SET, GST_SECOND));
    ASSERT_TRUE(settle());
    gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
    const Owned<GstMessage, gst_message_unref> eos(
        gst_bus_timed_pop_filtered(bus.get(), 120 * GST_SECOND, GST_MESSAGE_EOS));
    ASSERT_TRUE(eos);
    EXPECT_NEAR(events.back().end.value_or(0) - events.back().start.value_or(0), 0.4, 0.15) << rate;
  }
  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  EXPECT_GE(count_paired(events), 3U);
}

}  // namespace
}  // namespace agelens::testing
