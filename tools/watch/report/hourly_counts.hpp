#pragma once

#include <glib.h>

#include <map>
#include <mutex>

#include "base/owned.hpp"
#include "record/events.hpp"
#include "watch/config/config.hpp"

namespace agelens::watch {

/// Tracks by hour, camera, zone and age band, in one CSV file a day.
///
/// Memory holds only what is not yet saved, and saving adds it to what the files hold. So a
/// restart, a second process or a clock that steps back adds to an hour's rows and never repeats
/// them. Thread-safe, but only one thread may save.
class HourlyCounts {
 public:
  explicit HourlyCounts(CountsConfig config);

  /// Counts an `end` event in the hour of its `utc`: once for the camera, and once for each zone
  /// that it entered. Never touches the disk.
  void add(const Event& end);

  /// Throws Error, and keeps what was not saved for the next call.
  void save();

  /// Counts that were given up because too many could not be saved.
  [[nodiscard]] uint64_t dropped() const;

 private:
  struct Key {
    std::string utc;   ///< The hour's start.
    std::string hour;  ///< The same in local time, with its offset.
    std::string camera;
    std::string zone;
    std::string band;

    // NOLINTNEXTLINE(modernize-use-nullptr): Clang 14 sees a 0 in what it generates.
    auto operator<=>(const Key&) const = default;
  };
  using Rows = std::map<Key, uint64_t>;

  [[nodiscard]] std::string band_of(const std::optional<Age>& age) const;
  void save_day(const std::string& day, const Rows& added) const;
  static Rows parse(const std::string& bytes);

  const CountsConfig config_;
  Owned<GTimeZone, g_time_zone_unref> timezone_;
  mutable std::mutex mutex_;
  Rows unsaved_;
  uint64_t dropped_ = 0;
};

}  // namespace agelens::watch
