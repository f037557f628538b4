#include <algorithm>
#include <deque>
#include <random>
#include <thread>

#include "rig/cameras.hpp"
#include "rig/watcher.hpp"
#include "trials/trials.hpp"

namespace agelens::testing {
namespace {

using namespace std::chrono_literals;

enum class Fault : uint8_t { kNone, kKill, kStall };

/// A camera, or with no name the broker.
struct Victim {
  Server* server;
  std::string camera;
  Fault fault = Fault::kNone;
  double until = 0;  ///< When the fault is, or was, lifted.
  bool lifted = false;
  double progress = 0;  ///< Its frames or messages at that time.
  double losses = 0;
};

class Soak {
 public:
  explicit Soak(const TrialOptions& options) : options_(options), random_(options.seed) {
    std::string tables = fmt::format(
        "[events]\nfile = 'events.jsonl'\n[defaults]\nage_limit = 100\n[mqtt]\naddress = '{}'\n",
        broker_.address());
    victims_.push_back({&broker_, ""});
    for (int i = 0; i < options.cameras; ++i) {
      Cameras& camera = cameras_.emplace_back(
          std::vector<std::string>{"--password", "p@ss", i % 2 == 0 ? "a=X" : "a=XX..."});
      victims_.push_back({&camera, std::to_string(i)});
      tables += camera_table(std::to_string(i), camera.url("a", "user:p@ss@"), 0.5);
    }
    watcher_ = std::make_unique<Watcher>(tables);
  }

  bool run() {
    watcher_->start();
    for (const Victim& victim : victims_) eventually([&] { return progress(victim) > 0; });
    for (const double end = utc_now() + 60 * options_.minutes; utc_now() < end;) {
      round();
      std::this_thread::sleep_for(1s);
      footprint_.sample(watcher_->process());
    }
    return judge();
  }

 private:
  /// Frames analysed or messages acknowledged; -1 while it is down.
  [[nodiscard]] double progress(const Victim& victim) const {
    const bool broker = victim.camera.empty();
    if (watcher_->metric(broker ? "mqtt_up" : "camera_up", victim.camera) != 1) return -1;
    return watcher_->metric(broker ? "mqtt_sent_total" : "camera_frames_analysed_total",
                            victim.camera);
  }

  [[nodiscard]] double losses(const Victim& victim) const {
    return watcher_->metric("camera_losses_total", victim.camera);
  }

  /// Strikes some, and waits until all are back.
  void round() {
    for (Victim& victim : victims_) {
      victim.fault = static_cast<Fault>(random_() % 3);
      victim.until = utc_now() + std::uniform_real_distribution(0.1, 14.0)(random_);
      victim.lifted = false;
      victim.losses = losses(victim);
      if (victim.fault == Fault::kKill) victim.server->kill();
      if (victim.fault == Fault::kStall) victim.server->stall();
    }
    std::vector<Victim*> struck;
    for (Victim& victim : victims_) {
      if (victim.fault != Fault::kNone) struck.push_back(&victim);
    }
    const double began = utc_now();
    for (; !struck.empty(); std::this_thread::sleep_for(250ms)) {
      std::erase_if(struck, [&](Victim* victim) { return is_back(*victim, began); });
    }
    for (const Victim& victim : victims_) {
      bystanders_ += victim.fault == Fault::kNone && losses(victim) != victim.losses ? 1 : 0;
    }
  }

  bool is_back(Victim& victim, double began) {
    const bool broker = victim.camera.empty();
    if (!victim.lifted) {
      // The time is taken first, since this process too may have to wait for the CPU.
      const double since = utc_now() - began;
      if (!broker && progress(victim) >= 0) slowest_notice_ = std::max(slowest_notice_, since);
      if (utc_now() < victim.until) return false;
      victim.progress = progress(victim);
      if (victim.fault == Fault::kKill) victim.server->start();
      if (victim.fault == Fault::kStall) victim.server->resume();
      victim.until = utc_now();
      victim.lifted = true;
    }
    // gst-rtsp-server can crash on waking to connections that were given up. The fault then lasts.
    if (!victim.server->running()) {
      fmt::print("note    a server crashed by itself, and was started again\n");
      victim.server->start();
      victim.until = utc_now();
    }
    const double waited = utc_now() - victim.until;
    // A stalled broker may have had nothing to acknowledge.
    const bool back = progress(victim) >= std::max(victim.progress + (broker ? 0 : 1), 0.0);
    if (!back && waited < 60) return false;
    (broker ? broker_returns_ : camera_returns_).push_back(waited);
    return true;
  }

  bool judge() {
    Verdicts verdicts;
    for (const auto& [what, returns] :
         {std::pair("camera", camera_returns_), std::pair("broker", broker_returns_)}) {
      const double usual = median(returns);
      const double slowest = std::ranges::max(returns);
      verdicts.require(slowest <= 15,
                       fmt::format("{} {} faults: back in {:.1f} s, at worst {:.1f} s",
                                   returns.size(), what, usual, slowest));
    }
    verdicts.require(slowest_notice_ <= 10,
                     fmt::format("a lost camera was noticed within {:.1f} s", slowest_notice_));
    verdicts.require(bystanders_ == 0, fmt::format("{} healthy cameras were lost", bystanders_));
    footprint_.require_flat(verdicts);
    const double dropped = watcher_->metric("mqtt_dropped_total");
    verdicts.require(dropped == 0, fmt::format("{} messages were dropped", dropped));

    const int status = watcher_->stop();
    verdicts.require(status == 0, fmt::format("exit status {} on SIGTERM", status));
    const std::vector<Event> events = watcher_->events();
    const long tracks = std::ranges::count(events, EventType::kNew, &Event::type);
    const std::string broken = broken_track(events);
    verdicts.require(tracks > 0 && broken.empty(),
                     fmt::format("{} tracks, each with one end {}", tracks, broken));
    verdicts.require(watcher_->counted() == tracks,
                     fmt::format("{} are in the counts", watcher_->counted()));
    const std::string log = watcher_->log();
    verdicts.require(
        log.find("CRITICAL") == std::string::npos && log.find("p@ss") == std::string::npos,
        "the log holds no failed assertion and no password");
    if (!verdicts.passed()) fmt::print("{}", log);
    return verdicts.passed();
  }

  const TrialOptions options_;
  std::mt19937 random_;
  Mosquitto broker_;
  std::deque<Cameras> cameras_;
  std::vector<Victim> victims_;
  std::unique_ptr<Watcher> watcher_;

  Footprint footprint_;
  std::vector<double> camera_returns_;
  std::vector<double> broker_returns_;
  double slowest_notice_ = 0;
  int bystanders_ = 0;
};

}  // namespace

bool soak(const TrialOptions& options) {
  return Soak(options).run();
}

}  // namespace agelens::testing
