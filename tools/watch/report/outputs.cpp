#include "watch/report/outputs.hpp"

#include <unistd.h>

#include <utility>

#include "base/error.hpp"
#include "watch/clock.hpp"
#include "watch/log.hpp"
#include "watch/report/topics.hpp"

namespace agelens::watch {
namespace {

namespace fs = std::filesystem;

/// What a crash can lose of the counts. Each save rewrites the day's file.
constexpr double kCountsPeriod = 5;

[[noreturn]] void throw_unwritable(const fs::path& path, int cause) {
  throw Error(path.string() + ": cannot be written: " + std::generic_category().message(cause));
}

void check_writable(const fs::path& path, bool folder) {
  fs::path nearest = path;
  std::error_code ignored;
  while (!fs::exists(nearest, ignored) && nearest.has_relative_path()) {
    nearest = nearest.parent_path();
  }
  if (fs::is_directory(nearest, ignored) != (folder || nearest != path)) {
    throw_unwritable(path, nearest == path && !folder ? EISDIR : ENOTDIR);
  }
  if (access(nearest.c_str(), W_OK) != 0) throw_unwritable(path, errno);
}

template <class Store>
void save_and_report(std::optional<Store>& store, const std::string& what, std::string& problem) {
  if (!store) return;
  try {
    store->save();
    if (!std::exchange(problem, "").empty()) log("the " + what + " are being saved again");
  } catch (const std::exception& error) {
    if (std::exchange(problem, error.what()) != error.what()) log(problem);
  }
}

}  // namespace

void check_writable(const Config& config) {
  if (config.events_file && *config.events_file != "-") check_writable(*config.events_file, false);
  if (config.counts) check_writable(config.counts->directory, true);
}

Outputs::Outputs(const Config& config) {
  check_writable(config);
  if (config.events_file) events.emplace(*config.events_file);
  if (config.counts) counts.emplace(*config.counts);
  if (config.mqtt) {
    mqtt.emplace(MqttSettings{config.mqtt->broker, availability_topic(config.mqtt->topic)});
    broker_name_ = config.mqtt->broker.name();
  }
}

void Outputs::tend() {
  report_on_broker();
  save(steady_now() - counts_saved_at_ >= kCountsPeriod);
}

bool Outputs::finish() {
  save(true);
  return !disk_trouble_;
}

void Outputs::save(bool with_counts) {
  if (with_counts) {
    save_and_report(counts, "counts", counts_problem_);
    counts_saved_at_ = steady_now();
  }
  save_and_report(events, "events", events_problem_);
  disk_trouble_ = !events_problem_.empty() || !counts_problem_.empty();
}

void Outputs::report_on_broker() {
  if (!mqtt) return;
  const MqttStatus status = mqtt->status();
  const std::string state =
      status.connected ? "MQTT broker " + broker_name_ + ": connected" : status.problem;
  if (std::exchange(broker_state_, state) != state) log(state);
}

}  // namespace agelens::watch
