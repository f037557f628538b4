#include "rig/watcher.hpp"

#include <fmt/core.h>
#include <httplib.h>

#include <csignal>
#include <sstream>

#include "record/json.hpp"
#include "text/csv.hpp"

namespace agelens::testing {

std::string camera_table(const std::string& name, const std::string& url, double alert_after,
                         const std::string& more) {
  std::string text = fmt::format("[[camera]]\nname = '{}'\nurl = '{}'\n{}\n", name, url, more);
  if (alert_after < 0) return text;
  return text + fmt::format(
                    "[[camera.zone]]\nname = 'till'\nalert_after = {}\n"
                    "polygon = [[0, 0], [0.8, 0], [0.8, 1], [0, 1]]\n",
                    alert_after);
}

Watcher::Watcher(const std::string& tables) {
  write_file(
      folder / "watch.toml",
      fmt::format("[metrics]\nport = {}\n[counts]\ndirectory = 'counts'\n{}", port_, tables));
}

void Watcher::start() {
  process_ = std::make_unique<Process>(
      std::vector<std::string>{"agelens", "watch", folder / "watch.toml"});
  eventually([&] { return !process_->running() || !metrics().empty(); });
}

int Watcher::stop() {
  process_->signal(SIGTERM);
  return process_->wait();
}

std::string Watcher::metrics() const {
  const auto response = httplib::Client("127.0.0.1", port_).Get("/metrics");
  return response ? response->body : "";
}

double Watcher::metric(const std::string& name, const std::string& camera) const {
  const std::string start =
      "\nagelens_" + name + (camera.empty() ? " " : "{camera=\"" + camera + "\"} ");
  const std::string text = metrics();
  const size_t at = text.find(start);
  return at == std::string::npos ? -1 : std::stod(text.substr(at + start.size()));
}

double Watcher::total(const std::string& name) const {
  double sum = 0;
  for (const std::string& line : lines_of(metrics())) {
    if (line.starts_with("agelens_" + name + '{')) sum += std::stod(line.substr(line.rfind(' ')));
  }
  return sum;
}

std::vector<std::string> Watcher::lines(bool alerts) const {
  std::istringstream text(read_file(folder / "events.jsonl"));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line) && !text.eof();) {
    if (line.starts_with(R"({"type":"alert")") == alerts) lines.push_back(line);
  }
  return lines;
}

std::vector<std::string> Watcher::alerts() const {
  return lines(true);
}

std::vector<Event> Watcher::events() const {
  std::vector<Event> events;
  for (const std::string& line : lines(false)) events.push_back(event_from_json(line));
  return events;
}

long Watcher::counted(const std::string& zone) const {
  long sum = 0;
  std::error_code absent;
  for (const auto& file : std::filesystem::directory_iterator(folder / "counts", absent)) {
    if (file.path().extension() != ".csv") continue;
    for (const CsvRow& row : parse_csv(read_file(file))) {
      if (row.line > 1 && row.fields.at(3) == zone) sum += std::stol(row.fields.at(5));
    }
  }
  return sum;
}

}  // namespace agelens::testing
