#include "watch/config/config.hpp"

#include <fmt/core.h>
#include <glib.h>

#include <random>

#include "support/expect.hpp"
#include "support/support.hpp"
#include "watch/config/camera_url.hpp"

namespace agelens::testing {
namespace {

using namespace watch;
using Texts = std::vector<std::string>;

const std::string kCamera = "[[camera]]\nname = 'door'\nurl = 'rtsp://cam/1'\n";
const std::string kZone = "[[camera.zone]]\nname = 'till'\npolygon = [[0, 0], [1, 0], [1, 1]]\n";

class ConfigFile : public ::testing::Test {
 protected:
  Config read(const std::string& text) {
    write_file(scratch / "c.toml", text);
    return read_config(scratch / "c.toml");
  }
  std::string error(const std::string& text) {
    return error_of([&] { read(text); });
  }
  Scratch scratch;
};

TEST_F(ConfigFile, Version1StillOpens) {
  g_setenv("AGELENS_TEST_PASSWORD", "from-env", TRUE);
  const Config config = read_config(source_dir() / "tests/watch/version-1.toml");
  ASSERT_EQ(config.cameras.size(), 2);
  const CameraConfig& till = config.cameras[0];
  EXPECT_EQ(till.url.location, "rtsp://192.0.2.11/sub");
  EXPECT_EQ(till.url.passwords, Texts{"from-env"});
  EXPECT_EQ(till.age_limit, 25);
  EXPECT_EQ(till.alert_after.at("till"), 1.5);
  ASSERT_EQ(till.zones.size(), 2);
  EXPECT_TRUE(till.zones[1].excluded);
  const CameraConfig& door = config.cameras[1];
  EXPECT_EQ(door.url.passwords, Texts{"own"});
  EXPECT_EQ(door.age_limit, 18);
  EXPECT_TRUE(door.udp);
  EXPECT_EQ(config.mqtt.value_or(MqttConfig()).broker.name(), "192.0.2.2:8883");
  EXPECT_EQ(config.counts.value_or(CountsConfig()).bands, (std::vector{18, 65}));
  EXPECT_EQ(config.events_file, source_dir() / "tests/watch/events.jsonl");
}

TEST_F(ConfigFile, DefaultsAreSafe) {
  const Config config = read(kCamera);
  EXPECT_FALSE(config.cameras[0].udp || config.mqtt || config.metrics || config.counts);
  EXPECT_EQ(config.events_file, "-");
  const Config serving = read(kCamera + "[metrics]\nport = 9464");
  EXPECT_EQ(serving.metrics.value_or(MetricsConfig{""}).address, "127.0.0.1");
  const std::string counting = "[counts]\ndirectory = 'c'\n" + kCamera;
  EXPECT_FALSE(read(counting).events_file);
  EXPECT_EQ(read(counting + "age_limit = 25\n" + kZone + "alert_after = 1").events_file, "-");
}

TEST_F(ConfigFile, AsPeopleTypeAndSaveIt) {
  write_file(scratch / "pw", "\xEF\xBB\xBF pass word\r\n");
  const Config config = read(
      "\xEF\xBB\xBF# Shop\r\n\r\n[Camera]\r\nName = \"door\"\r\nURL = \"RTSP://cam/1\"\r\n"
      "Age-Limit = \"25\"\r\ntransport = \"UDP\"\r\nuser = 'u'\r\nPassword-File = 'pw'\r\n"
      "[Camera.Zone]\r\nname = 'till'\r\nalert_after = \"1,5\"\r\n"
      "polygon = [[0, 0], [1, 0], [1, 1], [0, 0],]\r\n");
  const CameraConfig& camera = config.cameras.at(0);
  EXPECT_EQ(camera.url.location, "rtsp://cam/1");
  EXPECT_EQ(camera.url.passwords, Texts{" pass word"});
  EXPECT_EQ(camera.age_limit, 25);
  EXPECT_EQ(camera.alert_after.at("till"), 1.5);
  EXPECT_TRUE(camera.udp);

  EXPECT_EQ(
      read("[camera]\rname = 'a'\rurl = 'rtsp://cam/1'\r[events]\rfile = '~/e'\r").events_file,
      std::filesystem::path(g_get_home_dir()) / "e");
}

TEST_F(ConfigFile, EachFaultNamesItsLineAndCause) {
  const std::string zone = kCamera + "[[camera.zone]]\nname = 'z'\n";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {kCamera + "age_limt = 25",
       ":4: unknown key 'age_limt' under [camera]; did you mean 'age_limit'?"},
      {"[[cameras]]", ":1: unknown key 'cameras' at the top of the file; did you mean 'camera'?"},
      {kCamera + "username = 'u'", "did you mean 'user'?"},
      {kCamera + "[mqtt]\naddress = 'h'\nage_limit = 1",
       "put it under [camera] or under [defaults]"},
      {kCamera + "NAME = 'x'", "two spellings"},
      {kCamera + kCamera, ":5: name: an earlier camera has this name"},
      {"", "give from 1 to 256"},
      {kCamera + "[[zone]]", "did you mean [[camera.zone]]?"},
      {"a" + std::string(40000, '.'), ":1: the line has more than"},
      {"[[camera]]\nname = 'a'", ":1: url: is missing"},
      {"[[camera]]\nname = 'a'\nurl = '10.0.0.1/live'", ":3: url: it must start with rtsp://"},
      {"[[camera]]\nname = “a”", ":2: not valid TOML: use straight quotes"},
      {"[[camera]]\nurl\u00A0= 'rtsp://cam/1'", ":2: not valid TOML: it holds a no-break space"},
      {std::string("[\0", 2), "UTF-8"},
      {"```toml\n" + kCamera, ":1: not valid TOML: remove the ``` lines"},
      {kCamera + R"(ca_file = "C:\Users\me")",
       ":4: not valid TOML: put text that holds a backslash"},
      {kCamera + R"(ca_file = "C:\temp")", ":4: ca_file: holds a control character"},
      {kCamera + "age_limit = nan", ":4: age_limit: must be a number from 1 to 100"},
      {kCamera + kZone + "alert_after = 1", ":7: alert_after: needs an age_limit"},
      {zone + "polygon = [[0, 0], [640, 0], [640, 360]]",
       ":6: polygon: zone 'z': the corner 640,0"},
      {zone + "polygon = [[0,1, 0,2], [0,9, 0,2], [0,9, 0,8]]", "with decimal points"},
      {kCamera + "password_file = 'absent'", "absent: No such file"},
      {kCamera + "password_file = '.'", "Is a directory"},
      {kCamera + "password_file = '/dev/zero'", "must hold the password alone"},
      {kCamera + "password = 'x'", "user: is missing"},
      {kCamera + "password = 'x'\npassword_env = 'Y'", "only one of"},
      {kCamera + "[mqtt]\naddress = 'h'\ntopic = 'a/#'", ":6: topic:"},
      {kCamera + "[mqtt]\naddress = 'h'\nca_file = 'c.toml'", "mqtts://"},
      {kCamera + "[counts]\ndirectory = 'c'\nbands = [25, 18]", ":6: bands: must be rising"},
      {kCamera + "[counts]\ndirectory = 'c'\ntimezone = 'UTC+2'", ":6: timezone:"},
      {kCamera + "[counts]\ndirectory = 'c'\ntimezone = 'Europe/Atlantis'", ":6: timezone:"},
      {kCamera + "[counts]\ndirectory = 'c'\nonly = true\n[events]\nfile = 'e'", "no events"},
      {kCamera + "[events]\nfile = 'c.toml'", ":5: file: is one of the inputs"},
      {"version = 2\nnew_key = 1", ":1: version: this release reads version 1"},
      {std::string(5 << 20, '\n'), "larger than"},
      {"a = " + std::string(20000, '['), "not valid TOML"},
  };
  for (const auto& [text, cause] : cases) EXPECT_TRUE(holds(error(text), cause));
  EXPECT_TRUE(holds(error_of([&] { read_config(scratch.path()); }), "Is a directory"));
}

TEST_F(ConfigFile, NoMessageQuotesAPassword) {
  for (const char* line :
       {"password = truesecret", "password = 'secret", R"(password = "a"secret")",
        "password = 0xsecret", "password = ['secret']", "password_env = 'secret'",
        "pasword = 'secret'", "[mqtt]\naddress = 'u:secret@h'",
        "[[camera]]\nname = 'b'\nurl = 'rtsp://u:secret@'",
        "[[camera]]\nname = 'b'\nurl = 'rtsp://u:secret'",
        "[[camera]]\nname = 'b'\nurl = 'rtps://u:secret@h'"}) {
    EXPECT_FALSE(holds(error(kCamera + line), "sec"));
  }
}

TEST_F(ConfigFile, APasswordCanFillThePath) {
  const CameraUrl url = read(
                            "[camera]\nname = 'a'\npassword = 'a&b'\nurl = "
                            "'rtsp://cam/user=x&password={password}&c=1'")
                            .cameras[0]
                            .url;
  EXPECT_EQ(url.location, "rtsp://cam/user=x&password=a%26b&c=1");
  EXPECT_EQ(url.shown, "cam");
}

TEST_F(ConfigFile, TakesTheMostCamerasAndNoMore) {
  std::string text;
  for (size_t i = 0; i < kMaxCameras; ++i) {
    text += fmt::format("[[camera]]\nname = '{}'\nurl = 'rtsp://cam/1'\n{}", i, kZone);
  }
  EXPECT_EQ(read(text).cameras.size(), kMaxCameras);
  EXPECT_TRUE(holds(error(text + kCamera), "from 1 to 256"));
}

TEST_F(ConfigFile, DamageGivesAnErrorOrAConfiguration) {
  g_setenv("AGELENS_TEST_PASSWORD", "from-env", TRUE);
  const std::string whole = read_file(source_dir() / "tests/watch/version-1.toml");
  std::mt19937 random(1);
  int refused = 0;
  for (int i = 0; i < 300; ++i) {
    std::string text = whole;
    text.replace(random() % text.size(), random() % 6, whole.substr(random() % whole.size(), 3));
    try {
      EXPECT_FALSE(read(text).cameras.empty());
    } catch (const Error& cause) {
      EXPECT_TRUE(holds(cause.what(), "c.toml:"));
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

TEST(CameraUrl, TakesPasswordsAsPeoplePasteThem) {
  for (const char* password : {"p@ss", "100%", "a:b", "a/b", "a#b?c", "@@", "a b", "1@2"}) {
    const CameraUrl url = parse_camera_url(fmt::format("rtsp://me:{}@cam.lan:554/a?b=1", password));
    EXPECT_EQ(url.user, "me");
    EXPECT_EQ(url.passwords, Texts{password});
    EXPECT_EQ(url.location, "rtsp://cam.lan:554/a?b=1");
    EXPECT_EQ(url.shown, "cam.lan:554");
  }
  EXPECT_EQ(parse_camera_url("rtsp://me:p%40ss@[::1]/a").passwords, (Texts{"p@ss", "p%40ss"}));
  for (const char* unclear : {"rtsp://cam:554/a@b", "rtsp://me:pw@cam.lan/a@b"}) {
    EXPECT_TRUE(holds(error_of([&] { parse_camera_url(unclear); }), "unclear"));
  }
}

}  // namespace
}  // namespace agelens::testing
