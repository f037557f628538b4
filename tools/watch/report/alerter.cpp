#include "watch/report/alerter.hpp"

#include <algorithm>
#include <utility>

namespace agelens::watch {
namespace {

/// A longer step between frames is a jump of the camera's timestamps, not time spent in a zone.
constexpr double kLongestStep = 2.5;
constexpr double kRounding = 1e-3;

bool confidently_over(const Face& face) {
  return face.age && face.age->limit && face.age->limit->verdict == Verdict::kOver;
}

}  // namespace

std::vector<Alert> Alerter::observe(const FrameRecord& record) {
  const double step = record.clock - std::exchange(clock_, record.clock);
  const double elapsed = step > 0 && step <= kLongestStep ? step : 0;
  ++records_;

  std::vector<Alert> alerts;
  for (const Face& face : record.faces) {
    Track& track = tracks_[face.track];
    const bool unbroken = std::exchange(track.seen_in, records_) + 1 == records_;
    std::erase_if(track.stays, [&](const auto& stay) {
      return std::ranges::count(face.zones, stay.first) == 0;
    });
    for (const std::string& zone : face.zones) {
      const auto after = after_.find(zone);
      if (after == after_.end()) continue;
      const auto [entry, entered] = track.stays.try_emplace(zone);
      Stay& stay = entry->second;
      const double change = unbroken && !entered ? elapsed : 0;
      if (confidently_over(face)) {
        stay.seconds = std::max(stay.seconds - change, 0.0);
        stay.met = stay.met && stay.seconds > 0;
        continue;
      }
      stay.seconds = std::min(stay.seconds + change, after->second);
      if (stay.seconds < after->second - kRounding) continue;
      stay.met = true;
      if (!std::exchange(track.alerted, true)) alerts.push_back({&face, zone});
    }
  }
  std::erase_if(tracks_, [&](const auto& entry) {
    return entry.second.seen_in != records_ && std::ranges::count(record.live, entry.first) == 0;
  });
  return alerts;
}

bool Alerter::active(const std::string& zone) const {
  return std::ranges::any_of(tracks_, [&](const auto& entry) {
    const auto stay = entry.second.stays.find(zone);
    return stay != entry.second.stays.end() && stay->second.met;
  });
}

}  // namespace agelens::watch
