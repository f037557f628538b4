#include <thread>

#include "rig/cameras.hpp"
#include "rig/watcher.hpp"
#include "trials/trials.hpp"

namespace agelens::testing {

bool churn(const TrialOptions& options) {
  // One frame starts a track. At the full rate, those that are back would starve the others.
  Cameras cameras({"--every", "50", "a=X"});
  // Only the kills are to end connections, however busy the machine is.
  std::string tables = "[events]\nfile = 'events.jsonl'\n[defaults]\ntimeout = 60\nmin_size = 60\n";
  for (int i = 0; i < options.cameras; ++i) {
    tables += camera_table(std::to_string(i), cameras.url("a"));
  }
  Watcher watcher(tables);
  watcher.start();
  Footprint footprint;
  int kills = 0;
  const auto all_are_back = [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(300));  // Asking costs CPU too.
    return watcher.total("camera_losses_total") >= kills * options.cameras &&
           watcher.total("camera_up") == options.cameras;
  };
  for (; eventually(all_are_back, std::chrono::minutes(3)); ++kills) {
    footprint.sample(watcher.process());
    if (kills % 10 == 0) {
      fmt::print(stderr, "{} of {} reconnections: {}\n", kills * options.cameras,
                 options.reconnections, footprint.latest());
    }
    if (kills * options.cameras >= options.reconnections) break;
    cameras.kill();
    cameras.start();
  }
  Verdicts verdicts;
  verdicts.require(all_are_back(),
                   fmt::format("{} reconnections in {:.0f} s of CPU", kills * options.cameras,
                               watcher.process().cpu_seconds()));
  if (verdicts.passed()) footprint.require_flat(verdicts);
  const bool stopped = watcher.stop() == 0;
  const std::vector<Event> events = watcher.events();
  verdicts.require(stopped && !events.empty() && broken_track(events).empty(),
                   fmt::format("{} tracks, each with one end", watcher.counted()));
  if (!verdicts.passed()) fmt::print("{}", watcher.log());
  return verdicts.passed();
}

}  // namespace agelens::testing
