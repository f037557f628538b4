#include "archive/mask/review.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "archive/faults.hpp"
#include "archive/report/report.hpp"
#include "record/json.hpp"

namespace agelens {
namespace {

/// The input that the FILE of "FILE:3,7" names: by its whole name, or else by the end of it.
const Recording& named_input(const std::string& file, const std::vector<Recording>& recordings) {
  std::vector<const Recording*> fitting;
  for (const Recording& recording : recordings) {
    if (recording.name == file) return recording;
    if (file.empty() || recording.name.ends_with('/' + file)) fitting.push_back(&recording);
  }
  if (fitting.size() == 1) return *fitting.front();
  throw UsageError(file.empty() ? "with several inputs, name tracks as FILE:ID"
                                : fmt::format("{} names {} of the inputs", file, fitting.size()));
}

const Result& reviewed_result(const Recording& recording, const std::vector<Result>& results,
                              const std::string& settings) {
  const auto result = std::ranges::find(results, as_stored(recording.name), &Result::source);
  if (result == results.end()) throw UsageError(recording.name + " is not in the reviewed report");
  if (!recording.is_file() || result->stamp != stamp_of(recording.path)) {
    throw UsageError(recording.name + " has changed since it was reviewed, or is no local file");
  }
  if (result->settings != as_stored(settings)) {
    throw UsageError(
        fmt::format("track ids depend on the settings, so review with those of the copy: the "
                    "report has \"{}\", and this run \"{}\"",
                    result->settings, settings));
  }
  return *result;
}

/// An event as it reads after being stored.
std::string stored_form(const Event& event) {
  return to_json(event_from_json(to_json(event)));
}

}  // namespace

Review::Review(const AnnotateOptions& options, const std::vector<Recording>& recordings,
               const std::string& settings)
    : mask_all_(options.mask == "all") {
  if (options.reviewed.empty()) return;
  const std::vector<Result> results = read_results(options.reviewed / kResultsFile);
  for (const bool keep : {true, false}) {
    for (const std::string& list : keep ? options.keep : options.hide) {
      const size_t ids = list.rfind(':') + 1;  // 0 if there is no colon.
      const Recording& input =
          named_input(list.substr(0, std::max<size_t>(ids, 1) - 1), recordings);
      choose(reviewed_result(input, results, settings), list.substr(ids), keep);
    }
  }
}

void Review::choose(const Result& reviewed, std::string ids, bool keep) {
  Choices& choices =
      sources_.try_emplace(reviewed.source, Choices{{.all = mask_all_}}).first->second;
  if (ids.starts_with("\uFEFF")) ids.erase(0, 3);  // From a file with a byte-order mark.
  std::ranges::replace(ids, ',', ' ');
  std::ranges::replace(ids, ';', ' ');
  std::istringstream list(ids);
  for (std::string id; list >> id;) {
    const auto track = std::ranges::find(reviewed.tracks, id, [](const TrackResult& track) {
      return std::to_string(track.end.track);
    });
    if (track == reviewed.tracks.end()) {
      throw UsageError(
          fmt::format("the reviewed report has no track {} in {}", id, reviewed.source));
    }
    if ((keep ? choices.rules.hide : choices.rules.keep).contains(track->end.track)) {
      throw UsageError(fmt::format("track {} is both kept and hidden", id));
    }
    (keep ? choices.rules.keep : choices.rules.hide).insert(track->end.track);
    choices.reviewed[track->end.track] = stored_form(track->end);
  }
}

MaskRules Review::rules_for(const std::string& source) const {
  const auto choices = sources_.find(as_stored(source));
  return choices == sources_.end() ? MaskRules{.all = mask_all_} : choices->second.rules;
}

void Review::confirm(const Result& result) const {
  const auto choices = sources_.find(as_stored(result.source));
  if (choices == sources_.end()) return;
  for (const auto& [id, reviewed] : choices->second.reviewed) {
    const auto track = std::ranges::find(result.tracks, id,
                                         [](const TrackResult& track) { return track.end.track; });
    if (track == result.tracks.end() || stored_form(track->end) != reviewed) {
      throw Error(fmt::format("track {} is not the one that was reviewed; review it again", id));
    }
  }
}

}  // namespace agelens
