// What `annotate`, `report` and `watch` parse themselves.

#include "archive/container/container.hpp"
#include "archive/container/mp4.hpp"
#include "archive/container/mpeg.hpp"
#include "archive/report/results.hpp"
#include "base/error.hpp"
#include "support/support.hpp"
#include "target.hpp"
#include "watch/config/config.hpp"

namespace agelens::fuzz {
namespace {

void run_container(std::string_view input) {
  const std::string file = as_file(input);
  unreadable_kind(input.substr(0, Headers::kHeadBytes));
  is_truncated(file);
  upright_direction(file);
  mpeg_sound_tracks(Headers(std::span(input)));
  for (const BytePatch& patch : mp4_patches(file)) {
    require(patch.bytes.size() == 4 || patch.bytes.size() == 8, "a patch is one duration");
  }
}

/// A few tiny frames in each container. The sound outlasts them, which makes the MP4 need a patch.
Seeds container_seeds() {
  Seeds seeds;
  const testing::Scratch scratch;
  std::vector<std::string> command = {"ffmpeg",
                                      "-f",
                                      "lavfi",
                                      "-i",
                                      "color=s=16x16:d=0.08",
                                      "-f",
                                      "lavfi",
                                      "-i",
                                      "anullsrc=r=22050:cl=mono:d=0.6"};
  for (const char* name : {"a.mp4", "a.mkv", "a.avi", "a.wmv", "a.flv", "a.ogv", "a.ts", "a.y4m"}) {
    command.push_back(scratch / name);
  }
  command.insert(command.end(), {"-an", scratch / "a.mpg"});
  if (const testing::Outcome made = testing::run(command); made.status != 0) throw Error(made.err);
  for (const auto& file : std::filesystem::directory_iterator(scratch.path())) {
    seeds.push_back(testing::read_file(file));
  }
  return seeds;
}

void run_results(std::string_view input) {
  const std::string stored = results_json(read_results(as_file(input)));
  try {
    read_results(as_file(stored));
  } catch (const Error& error) {
    require(false, error.what());
  }
}

Seeds results_seeds() {
  return {testing::read_file(testing::source_dir() / "tests/archive/results-1.json")};
}

void run_config(std::string_view input) {
  for (const watch::CameraConfig& camera : watch::read_config(as_file(input)).cameras) {
    require(parse_zones(zones_text(camera.zones)) == camera.zones, "zones reach the element");
  }
}

Seeds config_seeds() {
  return {R"(version = 1
[defaults]
user = "viewer"
password = 'p@ss'
age_limit = "25"
[[camera]]
name = "till-1"
url = "rtsp://camera.invalid:554/a?p={password}"
transport = "udp"
[[camera.zone]]
name = "till"
polygon = [[0.25, 0.1], [0.75, 0.1], [0.75, 0.9]]
alert_after = "1,5"
[[camera.exclusion]]
polygon = [[0, 0], [1, 0], [1, 1]]
[mqtt]
address = "mqtts://[::1]:8883"
home_assistant = true
[counts]
directory = "counts"
bands = [13, 18]
timezone = "Europe/Berlin"
[metrics]
port = 9464
)",
          "camera = {name = 'a', url = 'rtsp://u:p%40ss@camera.invalid/a'}\nevents.file = '-'\n"};
}

}  // namespace

const Target kContainer{run_container, container_seeds};
const Target kResults{run_results, results_seeds};
const Target kConfig{run_config, config_seeds};

}  // namespace agelens::fuzz
