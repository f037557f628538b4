#include "watch/camera/camera.hpp"

#include <algorithm>
#include <condition_variable>

namespace agelens::watch {
namespace {

constexpr double kTurnSeconds = 0.1;
constexpr double kFirstPause = 0.5;
constexpr double kLongestPause = 5;
/// Cameras lock an account after a few quick failures.
constexpr double kPauseAfterRefusal = 60;
constexpr double kHealthySeconds = 5;

void sleep_for(double seconds, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, std::chrono::duration<double>(seconds),
                                         [] { return false; });
}

}  // namespace

double Backoff::after(const Loss& loss, double lasted) {
  pause_ = std::clamp(lasted >= kHealthySeconds ? 0 : 2 * pause_, kFirstPause, kLongestPause);
  // Cameras that one switch took down together do not all return in the same instant.
  return loss.refused ? kPauseAfterRefusal : pause_ * g_random_double_range(0.75, 1);
}

Camera::Camera(const CameraConfig& config, CameraObserver& observer, size_t turn)
    : config_(config),
      observer_(observer),
      thread_([this, turn](const std::stop_token& stop) { run(turn, stop); }) {}

void Camera::run(size_t turn, const std::stop_token& stop) {
  sleep_for(kTurnSeconds * turn, stop);
  std::vector<std::string> passwords = config_.url.passwords;
  if (passwords.empty()) passwords.emplace_back();
  Backoff backoff;
  for (size_t refusals = 0; !stop.stop_requested();) {
    const double began = steady_now();
    const uint64_t frames = load().analysed;
    const bool last_password = refusals + 1 == passwords.size();
    const Loss loss = connect(passwords[0], last_password, stop);
    ++attempts_;
    if (loss.refused) std::swap(passwords.front(), passwords.back());
    refusals = loss.refused && !last_password ? refusals + 1 : 0;
    if (refusals > 0) continue;
    sleep_for(backoff.after(loss, load().analysed > frames ? steady_now() - began : 0), stop);
  }
}

Loss Camera::connect(const std::string& password, bool last_password, const std::stop_token& stop) {
  std::optional<Feed> feed;
  std::optional<Loss> loss;
  try {
    feed.emplace(config_, password, shedder_,
                 [this](const AnalysedFrame& frame) { observer_.seen(frame); });
    while (!loss && !stop.stop_requested()) loss = feed->watch();
  } catch (const std::exception& error) {
    feed.reset();
    loss = {error.what()};
  }
  // Before the feed is torn down, which can be slow.
  if (loss && (last_password || !loss->refused)) observer_.lost(*loss);
  return loss.value_or(Loss());
}

}  // namespace agelens::watch
