#include <fmt/format.h>

#include <cstdio>
#include <memory>

#include "agelens/commands.hpp"
#include "archive/age_cells.hpp"
#include "archive/files/journal.hpp"
#include "archive/in_order.hpp"
#include "archive/job.hpp"
#include "archive/media/playback.hpp"
#include "archive/report/report.hpp"
#include "archive/run_plan.hpp"
#include "common/counted.hpp"
#include "common/progress.hpp"
#include "common/table.hpp"
#include "video/decoding.hpp"

namespace agelens {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostJobsByDefault = 8;

std::unique_ptr<Output> output_at(const fs::path& path, bool wanted = true) {
  return path.empty() || !wanted ? nullptr : std::make_unique<Output>(path);
}

/// An input's part in the whole run's progress.
double weight_of(const Recording& recording) {
  return recording.is_file() ? static_cast<double>(fs::file_size(recording.path)) : 1;
}

double weight_of(const std::vector<Recording>& recordings) {
  double sum = 0;
  for (const Recording& recording : recordings) sum += weight_of(recording);
  return sum;
}

/// fmt::join sets off a false warning in GCC 12.
std::string listed(const std::set<TrackId>& tracks) {
  std::string text;
  for (const TrackId track : tracks) text += fmt::format("{}{}", text.empty() ? "" : ",", track);
  return text;
}

std::string time_cell(const std::optional<double>& seconds) {
  if (!seconds) return "-";
  const int64_t tenths = std::llround(10 * std::max(0.0, *seconds));
  return fmt::format("{}:{:02}:{:02}.{}", tenths / 36000, tenths / 600 % 60, tenths / 10 % 60,
                     tenths % 10);
}

std::string summary_of(const std::vector<Result>& results, bool has_limit) {
  Table table(with_age_headings({"source", "track", "start", "end"}, has_limit));
  size_t tracks = 0;
  int64_t frames = 0;
  for (const Result& result : results) {
    tracks += result.tracks.size();
    frames += result.frames;
    for (const auto& [end, thumbnail] : result.tracks) {
      table.add(with_age(
          {end.source, std::to_string(end.track), time_cell(end.start), time_cell(end.end)},
          end.age));
    }
  }
  return fmt::format("{}{} in {}\n", table.empty() ? "" : table.text(), counted(tracks, "track"),
                     counted(frames, "frame"));
}

/// Runs the jobs, and joins what they give in the order of the inputs.
class Run {
 public:
  explicit Run(const AnnotateOptions& options)
      : options_(options),
        plan_(options),
        review_(options, plan_.recordings, plan_.settings),
        progress_("annotate", weight_of(plan_.recordings)) {
    if (!options.report.empty()) make_folder(options.report);
    if (plan_.copies_in_folder) make_folder(options.copy);
    frames_ = output_at(options.frames);
    events_ = output_at(options.events);
    if (!plan_.journal.empty()) journal_.emplace(plan_.journal);

    const size_t cores = usable_cores();
    jobs_ = options.jobs > 0 ? options.jobs : std::min(cores, kMostJobsByDefault);
    // Without a journal, lines go straight out, and must keep their order.
    if (!journal_ && (frames_ || events_)) jobs_ = 1;
    jobs_ = std::clamp<size_t>(plan_.recordings.size(), 1, jobs_);
    decoder_threads_ = static_cast<int>(std::clamp<size_t>(cores / jobs_, 2, 16));
  }

  int run() {
    for (const std::string& fault : plan_.faults) complain(fault);
    if (plan_.passed_over > 0) {
      progress_.say(fmt::format("agelens: passed over {} not named as video",
                                counted(plan_.passed_over, "file")));
    }
    in_order(
        plan_.recordings.size(), jobs_,
        [this] { return [this](size_t i) { return work_on(plan_.recordings[i]); }; },
        [this](size_t /*index*/, Outcome outcome) { join(std::move(outcome)); });
    if (std::ranges::any_of(results_, &Result::frames)) finish();
    if (journal_) journal_->prune(options_.resume || status_ != kDone ? finished_ : Entries());
    return status_;
  }

 private:
  using Entries = std::vector<Journal::Entry>;
  struct Outcome {
    Result result;
    Journal::Entry entry;
  };

  Outcome work_on(const Recording& recording) {
    if (!journal_) return {analyse(recording, frames_.get(), events_.get())};
    const Journal::Entry entry = journal_->entry_for(recording, output_settings(recording));
    if (options_.resume && recording.is_file() && (!frames_ || fs::exists(entry.frames)) &&
        (!events_ || fs::exists(entry.events))) {
      if (std::optional<Result> result = Journal::recall(entry, recording)) {
        progress_.skip(weight_of(recording));
        return {std::move(*result), entry};
      }
    }
    fs::remove(entry.result);
    const std::array lines = {output_at(entry.frames, frames_ != nullptr),
                              output_at(entry.events, events_ != nullptr)};
    Result result = analyse(recording, lines[0].get(), lines[1].get());
    Output::commit_together({lines[0].get(), lines[1].get()});
    if (result.fault.empty()) Journal::store(entry, recording, result);
    return {std::move(result), entry};
  }

  [[nodiscard]] std::string output_settings(const Recording& recording) const {
    const MaskRules rules = review_.rules_for(recording.name);
    return fmt::format("{}\n{}\n{} {} {}\n{}\n{}", plan_.settings, recording.copy.string(),
                       options_.mask, options_.thumbnails, options_.no_audio, listed(rules.keep),
                       listed(rules.hide));
  }

  Result analyse(const Recording& recording, Output* frames, Output* events) {
    if (plan_.copies_in_folder) make_folder(recording.copy.parent_path());
    const double weight = weight_of(recording);
    double shown = 0;
    const auto show = [&](double share) {
      progress_.advance(weight * (share - std::exchange(shown, share)));
    };
    Result result = run_job(
        {recording, options_, plan_.settings, review_, decoder_threads_, frames, events, show});
    show(1);
    return result;
  }

  void join(Outcome outcome) {
    const Result& result = results_.emplace_back(std::move(outcome.result));
    if (!result.fault.empty()) complain(fmt::format("{}: {}", result.source, result.fault));
    if (!journal_) return;
    if (frames_) frames_->write_file(outcome.entry.frames);
    if (events_) events_->write_file(outcome.entry.events);
    if (result.fault.empty()) finished_.push_back(outcome.entry);
  }

  void finish() {
    Output::commit_together({frames_.get(), events_.get()});
    if (!options_.report.empty()) write_report(options_.report, results_);
    progress_.hide();
    const std::string summary = summary_of(results_, options_.age_limit > 0);
    if (is_stdout(options_.frames) || is_stdout(options_.events) || is_stdout(options_.copy)) {
      std::fputs(summary.c_str(), stderr);
    } else {
      Output("-").write(summary);
    }
  }

  void complain(const std::string& fault) {
    progress_.say("agelens: " + fault);
    status_ = kInputFailed;
  }

  const AnnotateOptions& options_;
  const RunPlan plan_;
  const Review review_;
  Progress progress_;
  std::unique_ptr<Output> frames_;
  std::unique_ptr<Output> events_;
  std::optional<Journal> journal_;
  size_t jobs_ = 1;
  int decoder_threads_ = 1;
  std::vector<Result> results_;
  Entries finished_;
  int status_ = kDone;
};

}  // namespace

int annotate(const AnnotateOptions& options) {
  stop_on_signals();
  start_gstreamer(std::ranges::any_of(
      options.inputs, [](const std::string& input) { return input.starts_with("http"); }));
  return Run(options).run();
}

}  // namespace agelens
