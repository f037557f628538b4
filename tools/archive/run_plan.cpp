#include "archive/run_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analyse/still_analyser.hpp"
#include "archive/faults.hpp"
#include "archive/files/folders.hpp"
#include "archive/media/encoder.hpp"
#include "archive/report/report.hpp"
#include "base/read_whole.hpp"
#include "model/model_file.hpp"

namespace agelens {
namespace {

namespace fs = std::filesystem;

bool is_folder(const fs::path& path) {
  std::error_code absent;
  return fs::is_directory(path, absent);
}

bool lies_in(const fs::path& path, const fs::path& folder) {
  return *resolved(path).lexically_relative(resolved(folder)).begin() != "..";
}

/// A copy in a folder has its input's name, and its format if we can write that.
fs::path copy_in(const fs::path& folder, const fs::path& name) {
  fs::path copy = folder / name;
  return can_encode(copy) ? copy : copy += ".mp4";
}

/// A shipped model goes by its name, and one of the user's by its content.
std::string model_name(const std::string& model) {
  if (std::error_code absent; !fs::is_regular_file(model, absent)) return model;
  const std::string content = read_whole(model, ModelFile::kMaxBytes);
  return taken(g_compute_checksum_for_data(G_CHECKSUM_SHA256,
                                           reinterpret_cast<const guchar*>(content.data()),
                                           content.size()))
      .substr(0, 12);
}

std::string settings_of(const AnnotateOptions& options) {
  return fmt::format("agelens {}, model {}, detector {}, threshold {}{}{}{}{}", AGELENS_VERSION,
                     model_name(options.model), model_name(options.detector), options.threshold,
                     options.min_size > 0 ? fmt::format(", min-size {}", options.min_size) : "",
                     options.age_limit > 0 ? fmt::format(", age-limit {}", options.age_limit) : "",
                     options.every_frame ? ", every-frame" : "", options.masks() ? ", mask" : "");
}

/// Beside the copies and not among them, since those are handed over.
fs::path journal_of(const AnnotateOptions& options) {
  if (!options.report.empty()) return options.report / "resume";
  for (const fs::path& output : {options.frames, options.events, options.copy}) {
    if (!output.empty() && !is_stream(output)) return resolved(output) += ".resume";
  }
  if (options.resume) throw UsageError("--resume needs an output that is a file or a folder");
  return {};
}

}  // namespace

RunPlan::RunPlan(const AnnotateOptions& options) {
  if (options.mask == "under-limit" && options.age_limit <= 0) {
    throw UsageError("--mask under-limit needs --age-limit");
  }
  if (!options.reviewed.empty() && !options.masks()) {
    throw UsageError("--reviewed, --keep and --hide need --mask");
  }
  const fs::path& copy = options.copy;
  copies_in_folder = !copy.empty() && (options.inputs.size() > 1 || is_folder(options.inputs[0]) ||
                                       is_folder(copy) || !copy.has_filename());
  for (const std::string& input : options.inputs) add_input(input, copy);
  std::set<std::string> seen;
  std::erase_if(recordings, [&](const Recording& recording) {
    return !seen.insert(recording.uri.empty() ? resolved(recording.path).string() : recording.uri)
                .second;
  });
  if (recordings.size() > 1 || options.resume) journal = journal_of(options);
  check_outputs(options);

  models_ = std::make_shared<StillAnalyser>(options.model, options.detector);
  settings = settings_of(options);
}

void RunPlan::add_input(const std::string& input, const fs::path& copy) {
  if (!is_folder(input)) {
    Recording& recording = recordings.emplace_back(Recording::from(input));
    recording.copy = copies_in_folder ? copy_in(copy, fs::path(recording.name).filename()) : copy;
    return;
  }
  if (!copy.empty() && lies_in(copy, input)) {
    throw UsageError(
        fmt::format("the output {} lies in the input folder {}", copy.string(), input));
  }
  const Listing listing = list_folder(input, named_as_video, "video");
  for (const fs::path& file : listing.files) {
    recordings.push_back(
        {.name = file,
         .path = file,
         .copy = copy.empty() ? copy : copy_in(copy, file.lexically_relative(input))});
  }
  faults.insert(faults.end(), listing.faults.begin(), listing.faults.end());
  passed_over += listing.passed_over;
}

void RunPlan::check_outputs(const AnnotateOptions& options) const {
  std::vector<fs::path> inputs;
  std::vector<fs::path> outputs = report_files(options.report);
  outputs.insert(outputs.end(), {options.frames, options.events});
  for (const fs::path model : {options.model, options.detector}) {
    if (std::error_code absent; fs::is_regular_file(model, absent)) inputs.push_back(model);
  }
  if (!options.reviewed.empty()) inputs.push_back(options.reviewed / kResultsFile);
  for (const Recording& recording : recordings) {
    if (!recording.path.empty()) inputs.push_back(recording.path);
    outputs.push_back(recording.copy);
  }
  refuse_overwriting(inputs, outputs);

  const fs::path& copy = options.copy;
  for (const fs::path& folder : {copies_in_folder ? copy : "", options.report}) {
    std::error_code absent;
    if (is_stream(folder) || (!is_folder(folder) && fs::exists(folder, absent))) {
      throw UsageError(folder.string() + " must be a folder");
    }
  }
  if (copies_in_folder && !is_folder(copy) && named_as_video(copy)) {
    throw UsageError("with several inputs, -o names a folder for their copies");
  }
  if (!copy.empty() && !copies_in_folder && !can_encode(copy)) {
    throw UsageError(copy.string() + ": a copy's name must end in .mp4, .mov, .mkv or .webm");
  }
  if (is_stdout(copy) && (is_stdout(options.frames) || is_stdout(options.events))) {
    throw UsageError("video and JSON cannot both go to stdout");
  }
}

}  // namespace agelens
