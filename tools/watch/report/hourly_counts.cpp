#include "watch/report/hourly_counts.hpp"

#include <dirent.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/atomic_file.hpp"
#include "base/error.hpp"
#include "text/csv.hpp"
#include "watch/log.hpp"

namespace agelens::watch {
namespace {

namespace fs = std::filesystem;

/// The header is the format's version.
constexpr std::string_view kHeader = "hour,hour_utc,camera,zone,age_band,count\n";
constexpr size_t kMostUnsavedRows = 200'000;
constexpr size_t kDateLength = 10;

std::string formatted(GDateTime* time, const char* format) {
  g_autofree char* text = g_date_time_format(time, format);
  return text;
}

bool is_time(const std::string& text) {
  g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text.c_str(), nullptr);
  return time != nullptr;
}

/// A file that someone has edited is neither guessed at nor overwritten.
void set_aside(const fs::path& file, const std::string& cause) {
  fs::path aside;
  for (int n = 1; aside.empty() || fs::exists(aside); ++n) {
    aside = fmt::format("{}.edited-{}", file.string(), n);
  }
  fs::rename(file, aside);
  log(fmt::format("{}: {}; kept as {}, and begun anew", file.string(), cause,
                  aside.filename().string()));
}

}  // namespace

HourlyCounts::HourlyCounts(CountsConfig config)
    : config_(std::move(config)),
      timezone_(config_.timezone.empty() ? g_time_zone_new_local()
                                         : g_time_zone_new_identifier(config_.timezone.c_str())) {}

// Not "13-17": spreadsheets turn such text into dates.
std::string HourlyCounts::band_of(const std::optional<Age>& age) const {
  if (!age) return "unknown";
  const std::vector<int>& bands = config_.bands;
  const auto next = std::ranges::upper_bound(bands, static_cast<int>(age->years));
  const int first = next == bands.begin() ? 0 : *std::prev(next);
  return next == bands.end() ? fmt::format("{} and over", first)
                             : fmt::format("{} to {}", first, *next - 1);
}

void HourlyCounts::add(const Event& end) {
  g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(std::floor(end.utc.value_or(0)));
  g_autoptr(GDateTime) local = g_date_time_to_timezone(utc, timezone_.get());
  g_autoptr(GDateTime) start = g_date_time_add_minutes(utc, -g_date_time_get_minute(local));
  Key key{formatted(start, "%Y-%m-%dT%H:%M:00Z"), formatted(local, "%Y-%m-%dT%H:00:00%:z"),
          end.source, "", band_of(end.age)};
  const std::scoped_lock lock(mutex_);
  if (unsaved_.size() >= kMostUnsavedRows) {
    ++dropped_;
    return;
  }
  ++unsaved_[key];
  for (const std::string& zone : end.entered) {
    key.zone = zone;
    ++unsaved_[key];
  }
}

void HourlyCounts::save() {
  for (std::unique_lock lock(mutex_); !unsaved_.empty();) {
    const std::string day = unsaved_.begin()->first.hour.substr(0, kDateLength);
    Rows added;
    for (const auto& row : unsaved_) {
      if (!row.first.hour.starts_with(day)) break;
      added.insert(added.end(), row);
    }
    lock.unlock();
    save_day(day, added);
    lock.lock();
    for (const auto& [key, count] : added) {
      if ((unsaved_[key] -= count) == 0) unsaved_.erase(key);
    }
    // What came in meanwhile waits for the next call.
    if (!unsaved_.empty() && unsaved_.begin()->first.hour.starts_with(day)) break;
  }
}

void HourlyCounts::save_day(const std::string& day, const Rows& added) const {
  std::error_code shown_on_writing;
  fs::create_directories(config_.directory, shown_on_writing);
  const Owned<DIR, closedir> folder(opendir(config_.directory.c_str()));
  if (folder) flock(dirfd(folder.get()), LOCK_EX);

  const fs::path file = config_.directory / (day + ".csv");
  Rows rows;
  g_autofree char* bytes = nullptr;
  gsize size = 0;
  g_autoptr(GError) error = nullptr;
  if (g_file_get_contents(file.c_str(), &bytes, &size, &error)) {
    try {
      rows = parse({bytes, size});
    } catch (const Error& cause) {
      set_aside(file, cause.what());
    }
  } else if (error->code != G_FILE_ERROR_NOENT) {
    throw Error(error->message);
  }

  for (const auto& [key, count] : added) rows[key] += count;
  std::string text(kHeader);
  for (const auto& [key, count] : rows) {
    text += csv_row({key.hour, key.utc, key.camera, key.zone, key.band, count});
  }
  write_atomically(file, text);
}

HourlyCounts::Rows HourlyCounts::parse(const std::string& bytes) {
  const std::vector<std::string> header = parse_csv(kHeader)[0].fields;
  // A spreadsheet may have saved it with its own separator.
  const size_t separator = bytes.find_first_of(",;\t");
  const std::vector<CsvRow> lines =
      parse_csv(bytes, separator < bytes.size() ? bytes[separator] : ',');
  if (!lines.empty() && lines[0].fields != header) throw Error("its columns have been changed");
  Rows rows;
  for (size_t i = 1; i < lines.size(); ++i) {
    const std::vector<std::string>& fields = lines[i].fields;
    if (std::ranges::all_of(fields, &std::string::empty)) continue;
    const std::string_view number = fields.back();
    uint64_t count = 0;
    const auto [end, failure] = std::from_chars(number.begin(), number.end(), count);
    if (fields.size() != header.size() || failure != std::errc() || end != number.end() ||
        !is_time(fields[0]) || !is_time(fields[1])) {
      throw Error(fmt::format("line {} is not a row of counts", lines[i].line));
    }
    rows[{fields[1], fields[0], std::string(csv_text(fields[2])), std::string(csv_text(fields[3])),
          fields[4]}] += count;
  }
  return rows;
}

uint64_t HourlyCounts::dropped() const {
  const std::scoped_lock lock(mutex_);
  return dropped_;
}

}  // namespace agelens::watch
