#include "archive/report/report.hpp"

#include <fmt/core.h>

#include "archive/files/output.hpp"
#include "record/names.hpp"
#include "report_page.hpp"
#include "text/csv.hpp"

namespace agelens {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPageFile = "index.html";
constexpr const char* kTracksFile = "tracks.csv";

CsvField seconds_field(const std::optional<double>& seconds) {
  return seconds ? CsvField(*seconds, 3) : CsvField();
}

std::string track_row(const Result& result, const Event& end) {
  const std::optional<Age>& age = end.age;
  const CsvField none;
  const bool judged = result.age_limit > 0;
  return csv_row(
      {end.source, end.track, seconds_field(end.start), seconds_field(end.end),
       end.utc ? utc_text(*end.utc - end.duration) : none, age ? CsvField(age->years, 1) : none,
       age ? age->low : none, age ? age->high : none, age ? age->samples : 0,
       judged ? CsvField(result.age_limit, 1) : none,
       age && age->limit ? CsvField(age->limit->p_under, 3) : none,
       judged ? name_of(age && age->limit ? age->limit->verdict : Verdict::kUnsure) : none});
}

/// JSON has `<` only in strings, where its escape keeps it from ever ending the script element.
std::string page_with(std::string_view json) {
  constexpr std::string_view kSlot = "{{results}}";
  const size_t slot = kReportPage.find(kSlot);
  std::string page(kReportPage.substr(0, slot));
  for (const char& letter : json) page += letter == '<' ? "\\u003c" : std::string_view(&letter, 1);
  return page.append(kReportPage.substr(slot + kSlot.size()));
}

}  // namespace

std::vector<fs::path> report_files(const fs::path& folder) {
  if (folder.empty()) return {};
  return {folder / kTracksFile, folder / kPageFile, folder / kResultsFile};
}

void write_report(const fs::path& folder, std::span<const Result> results) {
  make_folder(folder);
  Output tracks(folder / kTracksFile);
  Output page(folder / kPageFile);
  Output stored(folder / kResultsFile);
  tracks.write("source,track,start,end,start_utc,age,low,high,samples,age_limit,p_under,verdict\n");
  for (const Result& result : results) {
    for (const TrackResult& track : result.tracks) tracks.write(track_row(result, track.end));
  }
  const std::string json = results_json(results);
  page.write(page_with(json));
  stored.write(json);
  Output::commit_together({&tracks, &page, &stored});
}

}  // namespace agelens
