#include "record/events.hpp"

#include <algorithm>
#include <cmath>

namespace agelens {
namespace {

std::optional<Verdict> verdict_of(const Age& age) {
  return age.limit ? std::optional(age.limit->verdict) : std::nullopt;
}

bool is_news(const std::optional<Age>& age, const std::optional<Age>& announced) {
  if (!age) return false;
  if (!announced) return true;
  return std::abs(age->years - announced->years) >= 1 || verdict_of(*age) != verdict_of(*announced);
}

Event announced(Event state, EventType type) {
  state.type = type;
  state.end.reset();
  return state;
}

Event ended(Event state, EndReason reason) {
  state.type = EventType::kEnd;
  state.reason = reason;
  return state;
}

}  // namespace

/// Returns whether the change deserves an `update`.
bool EventDeriver::absorb(Track& track, const Face& face, const FrameRecord& record) {
  Event& state = track.state;
  const bool changed = face.zones != state.zones || is_news(face.age, track.announced);
  state.pts = record.pts;
  state.utc = record.utc;
  if (record.pts) {
    // In reverse playback the first frame is the latest.
    state.start = std::min(*record.pts, state.start.value_or(*record.pts));
    state.end = std::max(*record.pts, state.end.value_or(*record.pts));
  }
  state.duration = std::max(state.duration, record.clock - track.first_clock);
  state.zones = face.zones;
  for (const std::string& zone : face.zones) {
    if (std::ranges::count(state.entered, zone) == 0) state.entered.push_back(zone);
  }
  if (face.age) state.age = face.age;
  if (changed) track.announced = state.age;
  return changed;
}

std::vector<Event> EventDeriver::observe(const FrameRecord& record, EndReason reason) {
  std::vector<Event> events;
  if (record.faces.empty() && !sources_.contains(record.source)) return events;
  auto& tracks = sources_[record.source];

  std::vector<TrackId> alive = record.live;
  for (const Face& face : record.faces) alive.push_back(face.track);
  std::ranges::sort(alive);
  std::erase_if(tracks, [&](const auto& entry) {
    if (std::ranges::binary_search(alive, entry.first)) return false;
    events.push_back(ended(entry.second.state, reason));
    return true;
  });

  for (const Face& face : record.faces) {
    const auto [entry, is_new] = tracks.try_emplace(face.track);
    Track& track = entry->second;
    if (is_new) {
      track.state.source = record.source;
      track.state.track = face.track;
      track.first_clock = record.clock;
    }
    if (absorb(track, face, record) || is_new) {
      events.push_back(announced(track.state, is_new ? EventType::kNew : EventType::kUpdate));
    }
  }
  if (tracks.empty()) sources_.erase(record.source);
  return events;
}

std::vector<Event> EventDeriver::close(EndReason reason) {
  std::vector<Event> events;
  for (const auto& [source, tracks] : sources_) {
    for (const auto& [id, track] : tracks) events.push_back(ended(track.state, reason));
  }
  sources_.clear();
  return events;
}

}  // namespace agelens
