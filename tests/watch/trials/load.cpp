#include <algorithm>
#include <cmath>
#include <thread>

#include "rig/cameras.hpp"
#include "rig/subscriber.hpp"
#include "rig/watcher.hpp"
#include "trials/trials.hpp"

namespace agelens::testing {
namespace {

using namespace std::chrono_literals;

/// At the till a face appears whenever the wall clock's seconds divide by the script's length.
constexpr std::string_view kTillScript = "XXX...";
constexpr double kAlertAfter = 1;

}  // namespace

bool load(const TrialOptions& options) {
  const Footage man(kHelloClip, "right=640 bottom=360", 640, 360, 8);
  std::optional<Footage> given;
  if (!options.clip.empty()) given.emplace(options.clip, "", 640, 360, 60);
  const Cameras till({fmt::format("a={}", kTillScript)}, man);
  const Cameras others({"a=X"}, given ? *given : man);
  const Mosquitto broker;
  const Subscriber hub(broker.port());
  std::string tables =
      fmt::format("[defaults]\nage_limit = 100\n[mqtt]\naddress = '{}'\n{}", broker.address(),
                  camera_table("0", till.url("a"), kAlertAfter, "min_size = 60"));
  for (int i = 1; i < options.cameras; ++i) {
    tables += fmt::format("[[camera]]\nname = '{}'\nurl = '{}'\n", i, others.url("a"));
  }
  Watcher watcher(tables);
  watcher.start();
  Verdicts verdicts;
  const int cameras = options.cameras;
  eventually([&] { return watcher.total("camera_up") == cameras; });

  const double began = utc_now();
  const double cpu_before = watcher.process().cpu_seconds();
  std::this_thread::sleep_for(options.minutes * 1min);
  const double cores = (watcher.process().cpu_seconds() - cpu_before) / (utc_now() - began);

  const double shed = watcher.total("camera_frames_shed_total");
  const double analysed = watcher.total("camera_frames_analysed_total");
  verdicts.require(
      shed == 0 && analysed >= 0.98 * cameras * 600 * options.minutes,
      fmt::format("{} cameras on {:.2f} cores: {} frames analysed, {} shed, {} tracks", cameras,
                  cores, analysed, shed, watcher.total("camera_tracks_total")));
  const long peak = watcher.process().status("VmHWM") / 1024;
  verdicts.require(peak < 500, fmt::format("{} MB at most, {} threads, {} descriptors", peak,
                                           watcher.process().status("Threads"),
                                           watcher.process().descriptors()));

  // From the camera's sending of the face, so finding it and confirming its track count as delay.
  std::vector<double> delays;
  for (const Received& alert : hub.received("agelens/0/alerts")) {
    const double since = std::fmod(alert.utc, kTillScript.size());
    if (alert.utc - since > began) delays.push_back(since - kAlertAfter);
  }
  const double usual = median(delays);
  const auto [least, most] = std::ranges::minmax(delays);
  const auto visits = static_cast<size_t>(60 * options.minutes / kTillScript.size());
  verdicts.require(least >= 0 && most <= 1 && delays.size() + 1 >= visits,
                   fmt::format("{} alerts reached a subscriber {:.2f} s after their condition, at "
                               "worst {:.2f} s",
                               delays.size(), usual, most));
  return verdicts.passed();
}

}  // namespace agelens::testing
