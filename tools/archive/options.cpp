#include <CLI/CLI.hpp>
#include <memory>

#include "agelens/commands.hpp"
#include "archive/faults.hpp"
#include "archive/settings.hpp"
#include "common/between.hpp"

namespace agelens {
namespace {

/// Makes `command` call `run` with the options that it returns, which live as long as the command.
template <class Options>
Options& bind(CLI::App& command, int (*run)(const Options&), int& status) {
  const auto options = std::make_shared<Options>();
  command.callback([options, run, &status] {
    try {
      status = run(*options);
    } catch (const UsageError& error) {
      throw CLI::ValidationError("agelens", error.what());
    }
  });
  return *options;
}

void add_analysis_options(CLI::App& command, AnalysisOptions& options, const char* min_size) {
  command.add_option("--threshold", options.threshold, "The confidence that a face needs")
      ->check(between(0, 1))
      ->capture_default_str();
  command.add_option("--model", options.model, "The age model: a shipped name or a path");
  command.add_option("--detector", options.detector, "The face detector: a shipped name or a path");
  command.add_option("--age-limit", options.age_limit, "Judge each face against this age")
      ->check(between(0, 120));
  command.add_option("--min-size", options.min_size, min_size)->check(between(0, 16384));
  command.add_option("-j,--jobs", options.jobs, "Inputs at a time (default: by the cores)")
      ->check(between(0, 1024));
}

void add_estimate(CLI::App& app, int& status) {
  CLI::App& command = *app.add_subcommand("estimate", "Estimate the ages of the faces in photos");
  EstimateOptions& options = bind(command, estimate, status);
  command.add_option("IMAGE", options.inputs, "Photos, or folders of them")->required();
  command.add_flag("--json", options.json, "Print one frame record a photo");
  add_analysis_options(command, options, "The smallest face, in pixels (default: 24)");
}

void add_annotate(CLI::App& app, int& status) {
  CLI::App& command =
      *app.add_subcommand("annotate", "Follow the faces in videos, and list them with their ages");
  AnnotateOptions& options = bind(command, annotate, status);
  command.add_option("INPUT", options.inputs, "Video files, folders or URIs (- is stdin)")
      ->required();
  auto* copy = command.add_option("-o,--output", options.copy,
                                  "Write a drawn or masked copy: an .mp4, .mov, .mkv or .webm "
                                  "file, or for several inputs a folder");
  command.add_option("--frames", options.frames, "Write a line of JSON a frame (- is stdout)");
  command.add_option("--events", options.events, "Write a line of JSON an event (- is stdout)");
  auto* report = command.add_option("--report", options.report,
                                    "Write a page and a CSV of tracks in a folder");
  command.add_flag("--thumbnails", options.thumbnails, "Put a picture of each face in the report")
      ->needs(report);
  add_analysis_options(command, options,
                       "The smallest face, in pixels (default: 1/27 of the height)");
  command.add_flag("--every-frame", options.every_frame, "Search and age every frame");
  command.add_option("--mask", options.mask, "Hide faces in the copy, in place of drawing on it")
      ->check(CLI::IsMember({"none", "all", "under-limit"}));
  auto* reviewed = command.add_option("--reviewed", options.reviewed,
                                      "The report whose tracks --keep and --hide name");
  const auto add_track_list = [&](const char* name, auto& list, const char* help) {
    command.add_option(name, list, help)
        ->type_name("[FILE:]ID,...")
        ->allow_extra_args(false)
        ->needs(copy, reviewed);
  };
  add_track_list("--keep", options.keep, "Leave these tracks visible");
  add_track_list("--hide", options.hide, "Mask these tracks whatever their age");
  command.add_flag("--no-audio", options.no_audio, "Leave the sound out of the copy")->needs(copy);
  command.add_flag("--resume", options.resume, "Skip the inputs that an earlier run finished");
}

void add_report(CLI::App& app, int& status) {
  CLI::App& command = *app.add_subcommand("report", "Merge the reports of separate runs");
  MergeOptions& options = bind(command, merge_reports, status);
  command.add_option("RUN", options.runs, "Report folders, or folders of them")->required();
  command.add_option("-o,--output", options.report, "The folder of the merged report")->required();
  command.add_flag("--thumbnails", options.thumbnails, "Keep the runs' pictures of faces");
}

}  // namespace

void add_archive_commands(CLI::App& app, int& status) {
  add_annotate(app, status);
  add_estimate(app, status);
  add_report(app, status);
}

}  // namespace agelens
