#include "support/records.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "record/json.hpp"

namespace agelens::testing {

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::vector<FrameRecord> frames_in(const std::string& text) {
  std::vector<FrameRecord> frames;
  std::ranges::transform(lines_of(text), std::back_inserter(frames), frame_from_json);
  return frames;
}

std::vector<Event> events_in(const std::string& text) {
  std::vector<Event> events;
  std::ranges::transform(lines_of(text), std::back_inserter(events), event_from_json);
  return events;
}

std::string broken_track(const std::vector<Event>& events) {
  std::map<std::string, std::string> lives;
  for (const Event& event : events) {
    std::string& life = lives[fmt::format("{} {}", event.source, event.track)];
    if (event.type != EventType::kUpdate || life != "new") {
      life += event.type == EventType::kNew ? "new" : event.type == EventType::kEnd ? " end" : "?";
    }
  }
  for (const auto& [track, life] : lives) {
    if (life != "new end") return fmt::format("{}: {}", track, life);
  }
  return "";
}

}  // namespace agelens::testing
