// Runs the examples in pipelines/.

#include <fmt/core.h>

#include <csignal>

#include "record/json.hpp"
#include "rig/cameras.hpp"
#include "rig/watcher.hpp"
#include "support/expect.hpp"
#include "watch/config/config.hpp"

namespace agelens::testing {
namespace {

namespace fs = std::filesystem;

std::string example(const std::string& name) {
  return source_dir() / "pipelines" / name;
}

void expect_an_aged_track(const std::string& output) {
  std::vector<Event> events;
  for (const std::string& line : lines_of(output)) {
    if (line.starts_with('{')) events.push_back(event_from_json(line));
  }
  EXPECT_EQ(broken_track(events), "");
  EXPECT_TRUE(std::ranges::any_of(events, [](const Event& event) {
    return event.type == EventType::kEnd && event.age;
  })) << output;
}

TEST(Example, File) {
  const Scratch scratch;
  const fs::path clip = scratch / "a \"clip\" ! fakesink.h264";
  fs::copy_file(Footage::small().busy(), clip);
  const Outcome outcome = run({example("file.sh"), clip});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  expect_an_aged_track(outcome.out);
}

TEST(Example, WebcamInBothUsualFormats) {
  const Scratch scratch;
  EXPECT_TRUE(holds(run({"env", "SINK=fakesink", example("webcam.sh"), scratch / "video9"}).err,
                    "Cannot identify device"));
  for (const char* format : {"video/x-raw,format=YUY2", "jpegenc"}) {
    const std::string source = fmt::format(
        "SOURCE=filesrc location={} ! decodebin ! videoconvert ! {} ! identity sleep-time=20000",
        Footage::small().busy(), format);
    const Outcome outcome = run({"env", source, "SINK=fakesink", example("webcam.sh")});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    expect_an_aged_track(outcome.out);
  }
}

void expect_rtsp_example_to_run(const std::string& name) {
  const Cameras cameras({"--password", "p@ss", name + "=X"});
  Process launch({example("rtsp.sh"), cameras.url(name, "user:p%40ss@")});
  ASSERT_TRUE(eventually([&] { return bool(holds(launch.output(), "years")); })) << launch.output();
  launch.signal(SIGINT);
  // After the stream's end, rtspsrc's own PAUSE request can race with its closing the connection.
  const int status = launch.wait();
  EXPECT_TRUE(status == 0 || (status == 1 && holds(launch.output(), "gst_rtspsrc_pause")))
      << launch.output();
  expect_an_aged_track(launch.output());
}

TEST(Example, Rtsp) {
  expect_rtsp_example_to_run("sound");
  expect_rtsp_example_to_run("silent");
}

TEST(Example, ConfigurationIsValid) {
  const Scratch scratch;
  fs::copy_file(example("watch.toml"), scratch / "watch.toml");
  write_file(scratch / "camera.password", "one\n");
  write_file(scratch / "mqtt.password", "two\n");
  const watch::Config config = watch::read_config(scratch / "watch.toml");
  EXPECT_EQ(config.cameras.at(0).alert_after.at("till"), 1.5);
  EXPECT_EQ(config.mqtt.value_or(watch::MqttConfig()).broker.password, "two");
}

}  // namespace
}  // namespace agelens::testing
