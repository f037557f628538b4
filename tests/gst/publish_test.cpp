#include <gtest/gtest.h>

#include <pugixml.hpp>

#include "harness.hpp"
#include "record/json.hpp"
#include "rig/server.hpp"
#include "rig/subscriber.hpp"
#include "scenes.hpp"
#include "support/expect.hpp"
#include "support/records.hpp"

namespace agelens::testing {
namespace {

using Lines = std::vector<std::string>;

Lines json_of(const std::vector<Event>& events) {
  Lines lines;
  for (const Event& event : events) lines.push_back(to_json(event));
  return lines;
}

Messages messages_in(const std::filesystem::path& file) {
  return {.events = events_in(read_file(file))};
}

void push_record(Harness& harness, const FrameRecord& record) {
  Buffer buffer = harness.frame(empty_scene());
  write_record(buffer.get(), record);
  ASSERT_TRUE(harness.push(std::move(buffer)));
}

class Publishing : public ::testing::Test {
 protected:
  Scratch scratch_;
  std::string frames_ = scratch_ / "frames";
  std::string events_ = scratch_ / "events";
  std::string to_files_ = "agepublish frames-location=" + frames_ + " events-location=" + events_;
};

TEST_F(Publishing, WritesEachFrameAtOnceAndTheEventsOfTheBus) {
  Harness harness(kChain + " age-limit=25 ! " + to_files_);
  Lines expected;
  for (int i = 0; i < 14; ++i)
    expected.push_back(to_json(harness.show(i < 2 ? empty_scene() : scene())));
  EXPECT_EQ(lines_of(read_file(frames_)), expected);
  harness.flush();
  harness.show(scene(), 5);
  harness.set_state(GST_STATE_READY);
  harness.set_state(GST_STATE_PLAYING);
  harness.show(scene(), 5);
  harness.send(gst_event_new_eos());
  EXPECT_EQ(lines_of(read_file(frames_)).size(), 24U);
  EXPECT_EQ(messages_in(events_).lives(), "new end:flush new end:stop new end:eos");
  EXPECT_EQ(lines_of(read_file(events_)), json_of(harness.messages().events));
}

TEST_F(Publishing, ReplacesOldFilesUnlessToldToAppend) {
  for (const auto& [setting, lines] : {std::pair("", 1U), {"", 1U}, {" append=true", 2U}}) {
    Harness harness(to_files_ + setting);
    push_record(harness, record_with({}));
    EXPECT_EQ(lines_of(read_file(frames_)).size(), lines);
  }
}

TEST_F(Publishing, KeepsSourcesApartThatTakeTurns) {
  Harness harness(to_files_);
  for (const char* source : {"a", "b", "a", "b"}) {
    harness.send(gst_event_new_stream_start(source));
    FrameRecord record = record_with({scene_box()});
    record.source = source;
    push_record(harness, record);
  }
  harness.send(gst_event_new_eos());
  EXPECT_EQ(messages_in(events_).lives(), "new new end:eos end:eos");
}

TEST_F(Publishing, EndsEachTrackOnceThoughFramesAreDroppedBeforeIt) {
  Harness harness(kChain + " ! valve name=valve ! " + to_files_);
  harness.show(scene(), 10);
  for (const bool with_face : {true, false}) {
    harness.set("valve", "drop", "true");
    for (int i = 0; i < 100; ++i) harness.push(harness.frame(with_face ? scene() : empty_scene()));
    harness.set("valve", "drop", "false");
    harness.show(with_face ? scene() : empty_scene());
    EXPECT_EQ(messages_in(events_).events.back().type == EventType::kEnd, !with_face);
  }
  EXPECT_TRUE(messages_in(events_).lives().starts_with("new end:"));
}

TEST_F(Publishing, WarnsOnceOfFramesWithNoRecord) {
  Harness harness(to_files_);
  for (int i = 0; i < 3; ++i) EXPECT_TRUE(harness.push(harness.frame(scene())));
  EXPECT_EQ(read_file(frames_), "");
  EXPECT_EQ(harness.messages().warnings.size(), 1U);
}

/// A real pipeline, in the scratch folder $0, that writes every text format.
constexpr const char* kEveryFormat =
    "cd \"$0\" && gst-launch-1.0 -q filesrc location=grey ! rawvideoparse format=gray8 width=320 "
    "height=240 ! agefacedetect min-size=48 source='<a>&\"b\"\x01' zones='till=0.25,0 1,0 1,1 "
    "0.25,1' ! "
    "agefocus ! "
    "ageestimate ! agepublish name=p frames-location=frames ! queue ! fakesink "
    "p.onvif ! queue ! application/x-onvif-metadata ! multifilesink location=%d.xml";

class PublishingEveryFormat : public Publishing {
 protected:
  void launch(const std::string& before = "") {
    write_scene(scratch_ / "grey", 8);
    const Outcome outcome = run({"sh", "-ec", before + kEveryFormat, scratch_.path()});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }

  void expect_onvif_to_match_json() {
    const Face face = only_face(frame_from_json(lines_of(read_file(frames_)).at(7)));
    EXPECT_EQ(face.zones, Lines{"till"});
    pugi::xml_document document;
    ASSERT_TRUE(document.load_file((scratch_ / "7.xml").c_str()));
    const auto number = [&](const char* path) {
      return pugi::xpath_query(path).evaluate_number(document);
    };
    EXPECT_NEAR(number("number(//tt:BoundingBox/@left)"), face.box.x / 160 - 1, 1e-4);
    EXPECT_NEAR(number("number(//tt:BoundingBox/@bottom)"), 1 - face.box.br().y / 120, 1e-4);
    EXPECT_EQ(number("number(//fc:Age/tt:Min)"), age_of(face).low);
    EXPECT_EQ(number("number(//fc:Age/tt:Max)"), age_of(face).high);
    EXPECT_EQ(number("number(//tt:Object/@ObjectId)"), face.track);
    EXPECT_TRUE(holds(document.select_node("//tt:Frame/@Source").attribute().value(), "<a>&"));
    ASSERT_TRUE(document.load_file((scratch_ / "8.xml").c_str()));
    EXPECT_EQ(number("number(//tt:ObjectTree/tt:Delete/@ObjectId)"), face.track);
  }
};

TEST_F(PublishingEveryFormat, GivesOnvifThatAgreesWithJson) {
  launch();
  expect_onvif_to_match_json();
}

TEST_F(PublishingEveryFormat, IgnoresTheHostsDecimalComma) {
  launch(
      "localedef -i de_DE -f ISO-8859-1 \"$0/de_DE\"; export LOCPATH=\"$0\" LC_ALL=de_DE; "
      "[ \"$(locale decimal_point)\" = , ]; ");
  expect_onvif_to_match_json();
}

TEST_F(PublishingEveryFormat, GivesOnvifThatTheSchemaAccepts) {
  const auto schema = shared_data("onvif/offline.xsd");
  if (!std::filesystem::exists(schema)) GTEST_SKIP() << "needs " << schema;
  launch();
  const auto validate = [&] {
    return run({"xmllint", "--nonet", "--noout", "--schema", schema, scratch_ / "7.xml",
                scratch_ / "8.xml"});
  };
  EXPECT_EQ(validate().status, 0) << validate().err;
  std::string spoilt = read_file(scratch_ / "7.xml");
  write_file(scratch_ / "7.xml", spoilt.replace(spoilt.find("left="), 4, "port"));
  EXPECT_NE(validate().status, 0);
}

TEST(OnvifPad, MayComeAndGoWhilePlayingAndFollowsAFlush) {
  Harness harness("agepublish name=publish");
  FrameRecord record = record_with({scene_box()});
  record.utc = 1'798'797'602;
  push_record(harness, record);
  GstElement* element = harness.element("publish");
  GstPad* pad = gst_element_request_pad_simple(element, "onvif");
  ASSERT_NE(pad, nullptr);
  push_record(harness, record);  // Not linked yet.

  GstHarness* sink = gst_harness_new("identity");
  const Owned<GstPad, gst_object_unref> entry(gst_element_get_static_pad(sink->element, "sink"));
  gst_pad_unlink(sink->srcpad, entry.get());
  ASSERT_EQ(gst_pad_link_full(pad, entry.get(), GST_PAD_LINK_CHECK_NOTHING), GST_PAD_LINK_OK);
  const auto next_document = [&](const FrameRecord& sent) {
    push_record(harness, sent);
    const Buffer buffer(gst_harness_pull(sink));
    std::string text(gst_buffer_get_size(buffer.get()), '\0');
    gst_buffer_extract(buffer.get(), 0, text.data(), text.size());
    return text;
  };
  EXPECT_TRUE(holds(next_document(record), "UtcTime=\"2027-01-01T10:00:02.000Z\""));
  harness.flush();
  const std::string after = next_document(record_with({}));
  EXPECT_TRUE(holds(after, "<tt:Delete ObjectId=\"1\""));
  EXPECT_TRUE(holds(after, "the host's clock"));

  gst_element_release_request_pad(element, pad);
  gst_object_unref(pad);
  push_record(harness, record);
  EXPECT_EQ(gst_harness_buffers_in_queue(sink), 0U);
  gst_harness_teardown(sink);
}

TEST(Mqtt, CarriesEveryEventUnderItsSourcesTopic) {
  Mosquitto broker("", "p@ss%word");
  const Subscriber subscriber(broker.port(), "p@ss%word");
  const Scratch scratch;
  write_file(scratch / "password", "\uFEFFp@ss%word\r\n");
  Harness harness(
      kDetect + " source=a/#+ ! ageestimate ! agepublish name=publish address=" + broker.address() +
      " availability-topic=shop/up mqtt-user=user mqtt-password-file=" +
      (scratch / "password").string());
  harness.show(scene(), 10);
  EXPECT_TRUE(subscriber.sees("shop/up", "online"));
  harness.set_state(GST_STATE_READY);
  const Lines expected = json_of(harness.messages().events);
  EXPECT_EQ(harness.messages().lives(), "new end:stop");
  EXPECT_TRUE(subscriber.sees("agelens/a%2F%23%2B/events", expected.back()));
  EXPECT_EQ(subscriber.payloads("agelens/+/events"), expected);
  EXPECT_TRUE(subscriber.sees("shop/up", "offline"));
}

TEST(Mqtt, SendsOverTlsOnlyToABrokerThatItsAuthorityVouchesFor) {
  const Scratch scratch;
  make_certificate(scratch / "own");
  make_certificate(scratch / "other");
  const std::string stem = scratch / "own";
  const int plain_port = reserve_port();
  const Mosquitto broker("certfile " + stem + ".crt\nkeyfile " + stem + ".key\nlistener " +
                         std::to_string(plain_port) + " 127.0.0.1");
  const Subscriber subscriber(plain_port);
  const auto publisher = [&](const std::string& topic, const std::string& authority) {
    return "agepublish topic=" + topic + " address=mqtts://" + broker.address() + authority;
  };
  for (const std::string& authority :
       {std::string(), " mqtt-ca-file=" + (scratch / "other.crt").string()}) {
    Harness doubter(publisher("refused", authority));
    ASSERT_TRUE(eventually([&] {
      push_record(doubter, record_with({scene_box()}));
      return !doubter.messages().warnings.empty();
    }));
    EXPECT_TRUE(holds(doubter.messages().warnings[0], "verify failed"));
  }
  Harness harness(publisher("trusted", " mqtt-ca-file=" + stem + ".crt"));
  push_record(harness, record_with({scene_box()}));
  EXPECT_TRUE(eventually([&] { return subscriber.payloads("trusted").size() == 1; }));
  EXPECT_TRUE(subscriber.payloads("refused").empty());
}

TEST(Mqtt, LetsVideoFlowWithoutABrokerAndCatchesUp) {
  Mosquitto broker;
  broker.kill();
  Harness harness("agepublish name=publish topic=ages address=" + broker.address());
  ASSERT_TRUE(eventually([&] {
    push_record(harness, record_with({scene_box()}));
    return !harness.messages().warnings.empty();
  }));
  EXPECT_TRUE(holds(harness.messages().warnings[0], broker.address()));
  EXPECT_EQ(harness.stat("publish", "mqtt-sent"), 0U);
  broker.start();
  EXPECT_TRUE(eventually([&] {
    push_record(harness, record_with({scene_box()}));
    return harness.stat("publish", "mqtt-sent") == 1;
  }));
}

TEST(Mqtt, RefusesWrongSettingsWithoutQuotingAPassword) {
  const std::string address = "127.0.0.1:" + std::to_string(reserve_port());
  const auto error_with = [](const std::string& settings) {
    return play("videotestsrc num-buffers=1 ! agepublish " + settings + " ! fakesink").errors.at(0);
  };
  EXPECT_EQ(error_with("address=mqtt://me:secret@" + address).find("secret"), std::string::npos);
  EXPECT_TRUE(holds(error_with("topic=a/# address=" + address), "a/#"));
  EXPECT_TRUE(
      holds(error_with("mqtt-user=me mqtt-password-file=absent address=" + address), "absent"));
}

}  // namespace
}  // namespace agelens::testing
