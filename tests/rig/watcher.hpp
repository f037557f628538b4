#pragma once

#include <memory>
#include <string>
#include <vector>

#include "rig/process.hpp"
#include "support/records.hpp"

namespace agelens::testing {

/// A [[camera]] table. With `alert_after` it has a zone `till` around Footage::small's face.
std::string camera_table(const std::string& name, const std::string& url, double alert_after = -1,
                         const std::string& more = "");

/// `agelens watch` in a folder of its own, with metrics and counts on.
class Watcher {
 public:
  /// `tables` follow the lines of [counts]. Files that they name are under `folder`.
  explicit Watcher(const std::string& tables);

  void start();
  /// By SIGTERM. Returns the exit status.
  int stop();
  Process& process() { return *process_; }
  [[nodiscard]] std::string log() const { return process_->output(); }

  /// Empty while it does not answer.
  [[nodiscard]] std::string metrics() const;
  /// By its name without `agelens_`; -1 if there is none.
  [[nodiscard]] double metric(const std::string& name, const std::string& camera = "") const;
  /// Its sum over all cameras.
  [[nodiscard]] double total(const std::string& name) const;

  /// The lines of events.jsonl that are alerts, and the others.
  [[nodiscard]] std::vector<std::string> alerts() const;
  [[nodiscard]] std::vector<Event> events() const;
  /// The sum of all counts for a zone, or for whole cameras.
  [[nodiscard]] long counted(const std::string& zone = "") const;

  const Scratch folder;

 private:
  [[nodiscard]] std::vector<std::string> lines(bool alerts) const;

  int port_ = reserve_port();
  std::unique_ptr<Process> process_;
};

}  // namespace agelens::testing
