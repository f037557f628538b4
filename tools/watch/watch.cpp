#include "watch/watch.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <deque>

#include "common/counted.hpp"
#include "watch/engine.hpp"
#include "watch/log.hpp"
#include "watch/metrics.hpp"

namespace agelens::watch {
namespace {

constexpr auto kTick = std::chrono::milliseconds(100);
constexpr double kReviewPeriod = 60;
constexpr double kTrimPeriod = 1;
constexpr unsigned kSecondsToStop = 15;

std::atomic<bool> stop_wanted = false;

void catch_signals() {
  struct sigaction action {};
  action.sa_handler = [](int) { stop_wanted = true; };
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) {
    // What nohup ignores stays ignored.
    struct sigaction before {};
    sigaction(number, nullptr, &before);
    if (number != SIGHUP || before.sa_handler != SIG_IGN) sigaction(number, &action, nullptr);
  }
  // A closed socket or a file at its size limit is an error to handle, not a reason to die.
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
}

/// One camera at work.
struct Post {
  Post(const Config& config, const CameraConfig& settings, Outputs& outputs, size_t turn)
      : name(settings.name),
        reporter(config, settings, outputs),
        camera(settings, reporter, turn) {}

  void review_load() {
    const Load now = camera.load();
    if (now.shed > reviewed.shed) {
      log(fmt::format("{}: overloaded: shed {} of the last {} frames", name,
                      now.shed - reviewed.shed, now.received - reviewed.received));
    }
    reviewed = now;
  }

  std::string name;
  Reporter reporter;
  Camera camera;
  Load reviewed;
};

/// Until a signal: logs overload, and gives back to the system what ended connections have freed.
/// Each new one lands elsewhere in the heap, so resident memory would otherwise creep up.
void supervise(std::deque<Post>& posts) {
  double reviewed_at = steady_now();
  double trimmed_at = reviewed_at;
  for (uint64_t trimmed = 0; !stop_wanted; std::this_thread::sleep_for(kTick)) {
    const double now = steady_now();
    if (now - reviewed_at >= kReviewPeriod) {
      reviewed_at = now;
      for (Post& post : posts) post.review_load();
    }
    uint64_t attempts = 0;
    for (const Post& post : posts) attempts += post.camera.attempts();
    if (now - trimmed_at >= (attempts == trimmed ? kReviewPeriod : kTrimPeriod)) {
      trimmed_at = now;
      trimmed = attempts;
      malloc_trim(0);
    }
  }
}

}  // namespace

bool watch(const Config& config) {
  catch_signals();
  // Each connection has new threads. In glibc's usual eight heaps a core, they would scatter what
  // lasts, and memory would creep up.
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has begun.
  mallopt(M_ARENA_MAX, std::max(2, static_cast<int>(std::thread::hardware_concurrency())));
  const Engine engine(config);
  std::optional<Outputs> outputs;
  std::deque<Post> posts;

  // It listens first, so that a second process with this configuration fails before it publishes.
  std::atomic<bool> started = false;
  std::optional<MetricsServer> metrics;
  if (config.metrics) {
    metrics.emplace(*config.metrics, [&] {
      if (!started) return std::string();
      std::vector<CameraReading> readings;
      readings.reserve(posts.size());
      for (const Post& post : posts) {
        readings.push_back({post.name, post.reporter.health(), post.camera.load()});
      }
      return metrics_text(readings, *outputs, config.counts_only);
    });
  }
  outputs.emplace(config);
  log("watching " + counted(config.cameras.size(), "camera"));
  for (const CameraConfig& camera : config.cameras) {
    posts.emplace_back(config, camera, *outputs, posts.size());
  }
  started = true;

  // A disk or a reader of stdout that hangs must not keep SIGTERM from ending the tracks.
  std::jthread scribe([&] {
    for (; !stop_wanted; std::this_thread::sleep_for(kTick)) outputs->tend();
  });
  supervise(posts);

  // Results are safe before anything waits for a camera to hang up.
  for (Post& post : posts) {
    post.reporter.close();
    post.camera.stop();
    post.review_load();
  }
  alarm(kSecondsToStop);
  log("stopping");
  scribe.join();
  return outputs->finish();
}

}  // namespace agelens::watch
