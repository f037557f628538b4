// `agelens watch` against real RTSP servers and a real broker, on loopback.

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "rig/cameras.hpp"
#include "rig/subscriber.hpp"
#include "rig/watcher.hpp"
#include "support/expect.hpp"
#include "watch/camera/camera.hpp"
#include "watch/config/camera_url.hpp"
#include "watch/engine.hpp"

namespace agelens::testing {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// Whatever the model makes of the man in the clip, he is not confidently over 100.
const std::string kAlerting =
    "[events]\nfile = 'events.jsonl'\n[defaults]\nage_limit = 100\nmin_size = 60\n";

std::string mqtt_table(const Mosquitto& broker, const std::string& more = "") {
  return fmt::format("[mqtt]\naddress = '{}'\n{}\n", broker.address(), more);
}

long count(const std::vector<Event>& events, EndReason reason) {
  return std::ranges::count(events, reason, &Event::reason);
}

/// On an overloaded machine, shed frames can split the one face into several tracks.
bool split_by_load(const Watcher& watcher, const std::string& camera) {
  return watcher.metric("camera_tracks_total", camera) > 1 &&
         watcher.metric("camera_frames_shed_total", camera) > 0;
}

Outcome check(const Scratch& folder, const std::string& config) {
  write_file(folder / "watch.toml", config);
  // Cameras must not be sought through the web's proxy. Nothing listens on this one.
  const std::string proxy = fmt::format("http_proxy=http://127.0.0.1:{}", reserve_port());
  return run({"env", proxy, "agelens", "watch", folder / "watch.toml", "--check", "--seconds",
              "1.5", "--save-frames", folder / "frames"});
}

std::string line_of(const std::string& text, const std::string& start) {
  const size_t at = text.find('\n' + start);
  return at == std::string::npos ? text : text.substr(at + 1, text.find('\n', at + 1) - at);
}

TEST(Watch, AlertsTheTillAndEndsEveryTrackOnSigterm) {
  const Cameras cameras({"--password", "p@ss%41", "a=X"});
  const Mosquitto broker("", "hub@secret");
  const Subscriber hub(broker.port(), "hub@secret");
  Watcher watcher(
      kAlerting + "user = 'user'\npassword_file = 'password'\n" +
      mqtt_table(broker, "user = 'user'\npassword = 'hub@secret'\nhome_assistant = true") +
      camera_table(R"(=Till "1"/#+ ! <b>)", cameras.url("a"), 0.5) +
      camera_table("adult", cameras.url("a"), 3, "age_limit = 5") +
      camera_table("poster", cameras.url("a"), 0.5) +
      "[[camera.exclusion]]\npolygon = [[0, 0], [1, 0], [1, 1], [0, 1]]\n");
  write_file(watcher.folder / "password", "p@ss%41\n");
  watcher.start();

  const std::string till = R"(agelens/=Till "1"%2F%23%2B ! <b>)";
  ASSERT_TRUE(hub.sees(till + "/alerting/till", "ON")) << watcher.log();
  EXPECT_TRUE(hub.sees(till + "/faces", "1"));
  EXPECT_TRUE(hub.sees(till + "/available", "online"));
  for (const char* camera : {"adult", "poster"}) {
    EXPECT_TRUE(
        eventually([&] { return watcher.metric("camera_frames_analysed_total", camera) > 40; }));
  }
  if (split_by_load(watcher, "adult") || split_by_load(watcher, R"(=Till \"1\"/#+ ! <b>)"))
    GTEST_SKIP() << "the machine is too busy to follow a face";
  EXPECT_EQ(watcher.metric("camera_tracks_total", "adult"), 1);
  EXPECT_EQ(watcher.metric("camera_tracks_total", "poster"), 0);
  std::string everything = watcher.metrics();

  EXPECT_EQ(watcher.stop(), 0);
  ASSERT_TRUE(hub.sees("agelens/available", "offline"));
  EXPECT_EQ(hub.payloads(till + "/alerting/till").back(), "OFF");
  ASSERT_EQ(watcher.alerts().size(), 1);
  EXPECT_EQ(hub.payloads("agelens/+/alerts"), watcher.alerts());
  EXPECT_TRUE(
      holds(watcher.alerts()[0], R"("source":"=Till \"1\"/#+ ! <b>","track":1,"zone":"till")"));
  EXPECT_EQ(broken_track(watcher.events()), "");
  EXPECT_EQ(count(watcher.events(), EndReason::kStop), 2);
  EXPECT_EQ(hub.payloads("agelens/+/events").size(), watcher.events().size());
  EXPECT_EQ(watcher.counted(), 2);
  EXPECT_EQ(watcher.counted("till"), 2);

  const auto discovered =
      hub.payloads("homeassistant/binary_sensor/agelens-adult/zone-till/config");
  ASSERT_EQ(discovered.size(), 1);
  EXPECT_TRUE(holds(discovered[0], R"("state_topic":"agelens/adult/alerting/till")"));

  everything += watcher.log() + read_file(watcher.folder / "events.jsonl");
  for (const Received& message : hub.received()) everything += message.topic + message.payload;
  EXPECT_FALSE(holds(everything, "p@ss"));
  EXPECT_FALSE(holds(everything, "secret"));
}

TEST(Watch, ACameraThatDiesOrFallsSilentReturnsAndTouchesNoOther) {
  const Cameras steady({"a=X"});
  Cameras shaky({"a=X"});
  Watcher watcher(kAlerting + camera_table("steady", steady.url("a"), 0.5) +
                  camera_table("shaky", shaky.url("a"), 0.5, "timeout = 3"));
  watcher.start();
  const auto reaches = [&](const char* metric, double value) {
    return eventually([&] { return watcher.metric(metric, "shaky") == value; });
  };
  ASSERT_TRUE(reaches("camera_alerts_total", 1)) << watcher.log();
  shaky.stall();
  ASSERT_TRUE(reaches("camera_up", 0));
  shaky.resume();
  ASSERT_TRUE(reaches("camera_alerts_total", 2)) << watcher.log();
  shaky.kill();
  ASSERT_TRUE(eventually([&] { return bool(holds(watcher.log(), "cannot be reached")); }))
      << watcher.log();
  shaky.start();
  ASSERT_TRUE(reaches("camera_alerts_total", 3)) << watcher.log();
  EXPECT_EQ(watcher.metric("camera_losses_total", "steady"), 0);
  EXPECT_TRUE(watcher.metric("camera_tracks_total", "steady") == 1 ||
              split_by_load(watcher, "steady"));

  shaky.stall();
  EXPECT_EQ(watcher.stop(), 0);
  EXPECT_TRUE(holds(watcher.log(), "silent for 3 s"));
  EXPECT_EQ(broken_track(watcher.events()), "");
  EXPECT_GE(count(watcher.events(), EndReason::kLost), 2);
}

TEST(Crowd, OneOf64CamerasGoesSilent) {
  const Cameras steady({"--every", "10", "a=."});  // Or a sanitized build needs two idle cores.
  Cameras shaky({"a=."});
  std::string tables =
      "[defaults]\ntimeout = 15\n" + camera_table("shaky", shaky.url("a"), -1, "timeout = 2");
  for (int i = 0; i < 63; ++i) tables += camera_table(std::to_string(i), steady.url("a"));
  Watcher watcher(tables);
  watcher.start();
  ASSERT_TRUE(eventually([&] { return watcher.total("camera_up") == 64; })) << watcher.log();
  shaky.stall();
  ASSERT_TRUE(eventually([&] { return watcher.metric("camera_up", "shaky") == 0; }));
  shaky.resume();
  ASSERT_TRUE(eventually([&] { return watcher.total("camera_up") == 64; })) << watcher.log();
  EXPECT_EQ(watcher.total("camera_losses_total"), watcher.metric("camera_losses_total", "shaky"))
      << watcher.log();
  EXPECT_EQ(watcher.stop(), 0);
}

TEST(Watch, AFaceHiddenForTwoSecondsRaisesOneAlert) {
  const Cameras cameras({"a=XX.."});
  Watcher watcher(kAlerting + camera_table("till", cameras.url("a"), 0.5));
  watcher.start();
  ASSERT_TRUE(
      eventually([&] { return watcher.metric("camera_frames_received_total", "till") > 75; }));
  const double shed = watcher.metric("camera_frames_shed_total", "till");
  EXPECT_EQ(watcher.stop(), 0);
  if (shed > 0) GTEST_SKIP() << "the machine is too busy to show every frame";
  EXPECT_EQ(watcher.alerts().size(), 1);
  EXPECT_EQ(watcher.counted(), 1);
}

TEST(Watch, KeepsAlertingWhenTheDiskIsFull) {
  const Cameras cameras({"a=X"});
  const Mosquitto broker;
  const Subscriber hub(broker.port());
  Watcher watcher(kAlerting + mqtt_table(broker) + camera_table("till", cameras.url("a"), 2));
  fs::create_symlink("/dev/full", watcher.folder / "events.jsonl");
  watcher.start();
  ASSERT_TRUE(eventually([&] { return watcher.metric("files_up") == 0; }));
  EXPECT_TRUE(eventually([&] { return hub.payloads("agelens/till/alerts").size() == 1; }));
  EXPECT_TRUE(holds(watcher.log(), "events.jsonl: No space left on device"));

  fs::remove(watcher.folder / "events.jsonl");
  EXPECT_EQ(watcher.stop(), 0);
  EXPECT_EQ(watcher.alerts().size(), 1);
  EXPECT_EQ(broken_track(watcher.events()), "");
}

TEST(Watch, GoesOnWithoutTheBrokerAndLetsAlertsExpire) {
  const Cameras cameras({"a=X"});
  Mosquitto broker;
  broker.kill();
  Watcher watcher(kAlerting + mqtt_table(broker, "alert_expiry = 0.2") +
                  camera_table("till", cameras.url("a"), 0.2));
  watcher.start();
  ASSERT_TRUE(eventually([&] { return watcher.metric("mqtt_expired_total") == 1; }))
      << watcher.log();
  EXPECT_TRUE(holds(watcher.log(), "Connection refused"));
  broker.start();
  const Subscriber hub(broker.port());
  EXPECT_TRUE(hub.sees("agelens/till/alerting/till", "ON"));
  EXPECT_TRUE(hub.sees("agelens/available", "online"));
  watcher.process().signal(SIGKILL);
  EXPECT_TRUE(hub.sees("agelens/available", "offline"));
  EXPECT_TRUE(hub.payloads("agelens/till/alerts").empty());
}

TEST(Watch, CountsOnlyEmitsNothingElseAndSurvivesRestarts) {
  Cameras cameras({"a=X"});
  const Mosquitto broker;
  const Subscriber hub(broker.port());
  Watcher watcher("only = true\n" + mqtt_table(broker) +
                  camera_table("door", cameras.url("a"), -1, "min_size = 60"));
  const auto has_seen_him = [&] {
    return eventually([&] { return watcher.metric("camera_frames_analysed_total", "door") > 8; });
  };
  watcher.start();
  ASSERT_TRUE(has_seen_him());
  cameras.kill();
  ASSERT_TRUE(eventually([&] { return watcher.counted() == 1; }));
  watcher.process().signal(SIGKILL);
  watcher.process().wait();

  cameras.start();
  watcher.start();
  ASSERT_TRUE(has_seen_him());
  EXPECT_FALSE(holds(watcher.metrics(), "tracks"));
  EXPECT_EQ(watcher.stop(), 0);
  EXPECT_EQ(watcher.counted(), 2);
  EXPECT_FALSE(holds(watcher.log(), "track"));
  for (const Received& message : hub.received()) {
    EXPECT_TRUE(message.topic.ends_with("/available")) << message.topic;
  }
}

TEST(Watch, RefusesAtTheStartWhatCanNeverWork) {
  const std::string camera = camera_table("a", "file://absent.mp4");
  for (const auto& [tables, cause] : std::map<std::string, std::string>{
           {camera + "model = 'watch.toml/x.agm'", "x.agm"},
           {camera + "[events]\nfile = 'watch.toml/e'", "e: cannot be written: Not a directory"}}) {
    Watcher watcher(tables);
    watcher.start();
    EXPECT_EQ(watcher.process().wait(), 1);
    EXPECT_TRUE(holds(watcher.log(), cause));
  }
  Watcher first(camera);
  first.start();
  const Outcome second = run({"agelens", "watch", first.folder / "watch.toml"});
  EXPECT_EQ(second.status, 1);
  EXPECT_TRUE(holds(second.err, "Address already in use"));
}

TEST(Check, JudgesFacesAndSavesFrames) {
  const Scratch folder;
  make_certificate(folder / "camera");
  const Cameras cameras({"--password", "p@ss%41", "a=X", "sound=X", "empty=."});
  const Cameras secure({"--tls", folder / "camera.pem", "a=X"});
  const Footage far(kHelloClip, "right=640 bottom=240", 256, 192, 1);
  const Cameras distant({"a=X"}, far);
  const Footage soft(
      kHelloClip,
      "left=112 right=912 top=82 bottom=446 ! videoscale ! video/x-raw,width=44,height=33", 256,
      192, 1);
  const Mosquitto broker;
  const Subscriber hub(broker.port());
  const Outcome outcome = check(
      folder,
      "[defaults]\nage_limit = 25\n" + mqtt_table(broker) +
          camera_table("../as typed", cameras.url("a", "user:p@ss%41@"), 1) +
          camera_table("escaped", cameras.url("sound", "user:p%40ss%2541@")) +
          camera_table("udp", cameras.url("empty", "user:p@ss%41@"), -1, "transport = 'udp'") +
          camera_table("tls", secure.url("a").insert(4, "s"), -1, "ca_file = 'camera.crt'") +
          camera_table("far", distant.url("a")) + camera_table("soft", "file://" + soft.busy()) +
          camera_table("file", "file://" + Footage::small().busy()));
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  for (const char* camera : {"../as typed", "escaped", "tls", "file"}) {
    EXPECT_TRUE(holds(line_of(outcome.out, camera), "256x192"));
    EXPECT_TRUE(holds(line_of(outcome.out, camera), "large and sharp enough"));
  }
  EXPECT_TRUE(holds(line_of(outcome.out, "udp"), "saw no face"));
  EXPECT_TRUE(holds(line_of(outcome.out, "far"), "too small"));
  EXPECT_TRUE(holds(line_of(outcome.out, "soft"), "too blurred"));
  EXPECT_TRUE(holds(outcome.out, broker.address() + ": works"));
  EXPECT_TRUE(read_file(folder / "frames/..%2Fas typed.jpg").starts_with("\xFF\xD8"));
  EXPECT_TRUE(hub.received().empty());
}

TEST(Check, NamesEachCauseAndNoPassword) {
  const Scratch folder;
  make_certificate(folder / "camera");
  const Cameras cameras({"--password", "right", "a=X"});
  const Cameras secure({"--tls", folder / "camera.pem", "a=X"});
  const Mosquitto broker("", "right");
  const Outcome outcome = check(
      folder,
      mqtt_table(broker, "user = 'user'\npassword = 'secret'") +
          camera_table("wrong", cameras.url("a", "user:secret@")) +
          camera_table("path", cameras.url("b?password=secret", "user:right@")) +
          camera_table("dead", fmt::format("rtsp://u:secret@127.0.0.1:{}/", reserve_port())) +
          camera_table("other", "rtsp://" + broker.address() + "/secret") +
          camera_table("untrusted", secure.url("a").insert(4, "s")) +
          camera_table("absent", "file://absent.mp4") + camera_table("text", "file://watch.toml"));
  EXPECT_EQ(outcome.status, 1);
  for (const auto& [start, cause] :
       std::map<std::string, std::string>{{"wrong", "it refuses the user or password"},
                                          {"path", "it has no stream at this path"},
                                          {"dead", "it cannot be reached"},
                                          {"other", "not in RTSP"},
                                          {"untrusted", "certificate"},
                                          {"absent", "not found"},
                                          {"text", "FAILED"},
                                          {"FAILED: MQTT", "it refuses the user or password"}}) {
    EXPECT_TRUE(holds(line_of(outcome.out, start), cause));
  }
  EXPECT_FALSE(holds(outcome.out + outcome.err, "secret"));
}

TEST(Camera, ShedsFramesWhenAnalysisIsSlow) {
  struct Slow : watch::CameraObserver {
    void seen(const watch::AnalysedFrame& /*frame*/) override {
      std::this_thread::sleep_for(300ms);
    }
    void lost(const watch::Loss& loss) override { ADD_FAILURE() << loss.cause; }
  } observer;
  const Cameras cameras({"a=X"});
  const watch::Config config{.cameras = {{"slow", watch::parse_camera_url(cameras.url("a"))}}};
  const watch::Engine engine(config);
  const watch::Camera camera(config.cameras[0], observer);
  // Without shedding, two thirds of them would still be waiting.
  EXPECT_TRUE(eventually([&] {
    const watch::Load load = camera.load();
    return load.received >= 40 && load.analysed > 3 &&
           load.received - load.analysed - load.shed < 12;
  }));
  EXPECT_GT(camera.load().shed, 15);
}

}  // namespace
}  // namespace agelens::testing
