#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <set>

#include "agelens/commands.hpp"
#include "archive/faults.hpp"
#include "archive/files/folders.hpp"
#include "archive/files/output.hpp"
#include "archive/report/report.hpp"
#include "archive/settings.hpp"
#include "common/counted.hpp"
#include "common/table.hpp"

namespace agelens {
namespace {

namespace fs = std::filesystem;

bool is_results(const fs::path& file) {
  return file.filename() == kResultsFile;
}

/// A run that failed or is still going has a folder and no report.
void find_unfinished(const fs::path& runs, const fs::path& merged, Listing& listing) {
  std::error_code not_a_folder;
  if (fs::exists(runs / kResultsFile, not_a_folder)) return;
  for (const fs::path& run : std::set<fs::path>(fs::directory_iterator(runs, not_a_folder), {})) {
    if (fs::is_directory(run, not_a_folder) && !run.filename().native().starts_with('.') &&
        resolved(run) != resolved(merged) && list_folder(run, is_results, "").files.empty()) {
      listing.faults.push_back(run.string() + ": holds no report; its run failed or is not over");
    }
  }
}

Listing list_results(const MergeOptions& options) {
  Listing all = list_inputs(options.runs, is_results, "report");
  for (const std::string& run : options.runs) find_unfinished(run, options.report, all);
  // A report inside the folder of runs is an earlier merge, unless it was named itself.
  const fs::path own = resolved(options.report / kResultsFile);
  if (std::ranges::none_of(options.runs, [&](const fs::path& run) {
        return resolved(run) == own || resolved(run) == own.parent_path();
      })) {
    std::erase_if(all.files, [&](const fs::path& file) { return resolved(file) == own; });
  }
  return all;
}

/// A file that several runs read counts once, by the latest run that read it whole. Files of one
/// name and another size or date are different files.
std::vector<Result> each_once(std::vector<Result> results) {
  std::map<std::pair<std::string, std::string>, Result> inputs;
  for (Result& result : results) {
    std::pair key(result.source, result.stamp);
    const auto known = inputs.find(key);
    if (known == inputs.end() || result.fault.empty() || !known->second.fault.empty()) {
      inputs.insert_or_assign(std::move(key), std::move(result));
    }
  }
  results.clear();
  for (auto& [key, result] : inputs) results.push_back(std::move(result));
  return results;
}

}  // namespace

int merge_reports(const MergeOptions& options) {
  auto [files, faults, passed_over] = list_results(options);
  refuse_overwriting(files, report_files(options.report));
  std::vector<Result> results;
  for (const fs::path& file : files) {
    try {
      std::ranges::move(read_results(file), std::back_inserter(results));
    } catch (const Error& error) {
      faults.emplace_back(error.what());
    }
  }
  // A report that silently lacked a run would read as complete.
  for (const std::string& fault : faults) fmt::print(stderr, "agelens: {}\n", printable(fault));
  const bool any = !results.empty();
  for (const std::string& fault : faults)
    results.push_back({.source = fault, .fault = "not merged"});
  if (!any) return kInputFailed;

  results = each_once(std::move(results));
  size_t tracks = 0;
  for (Result& result : results) {
    tracks += result.tracks.size();
    for (TrackResult& track : result.tracks) {
      if (!options.thumbnails) track.thumbnail.clear();
    }
  }
  write_report(options.report, results);
  const auto unread =
      std::ranges::count_if(results, [](auto& result) { return !result.fault.empty(); });
  fmt::print("{} in {}; {} not read to the end\n", counted(tracks, "track"),
             counted(results.size(), "input"), unread);
  return faults.empty() ? kDone : kInputFailed;
}

}  // namespace agelens
