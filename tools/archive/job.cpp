#include "archive/job.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "archive/faults.hpp"
#include "archive/media/playback.hpp"
#include "archive/report/thumbnails.hpp"
#include "meta/age_meta.hpp"
#include "record/json.hpp"

namespace agelens {
namespace {

struct FirstPass {
  MaskPlan plan;
  std::vector<GstClockTime> timestamps;  ///< To make sure that each mask meets its own frame.
};

/// Turns the analysed frames into lines of JSON and a result.
class Collector {
 public:
  Collector(const Job& job, Result& result, FirstPass* seen)
      : job_(job), result_(result), seen_(seen) {}

  void observe(GstBuffer* buffer, const GstVideoInfo& info) {
    const std::optional<FrameRecord> record = read_record(buffer);
    if (!record) throw Error(fmt::format("frame {} could not be analysed", result_.frames));
    if (result_.frames++ == 0) first_clock_ = record->clock;
    result_.seconds = record->pts.value_or(record->clock - first_clock_);
    if (job_.frames != nullptr) job_.frames->write(to_json(*record) + '\n');
    if (job_.options.thumbnails) thumbnails_.observe(buffer, info, *record);
    if (seen_ != nullptr) {
      seen_->plan.observe(*record);
      seen_->timestamps.push_back(GST_BUFFER_PTS(buffer));
    }
    report(deriver_.observe(*record));
  }

  void close(EndReason reason) {
    report(deriver_.close(reason));
    std::ranges::sort(result_.tracks, {}, [](const TrackResult& track) { return track.end.track; });
  }

 private:
  void report(const std::vector<Event>& events) {
    for (const Event& event : events) {
      const std::string line = to_json(event);
      if (job_.events != nullptr) job_.events->write(line + '\n');
      if (event.type != EventType::kEnd) continue;
      // Rounded as it is stored, so that a resumed run gives the same digits.
      result_.tracks.push_back({event_from_json(line), thumbnails_.take(event.track)});
    }
  }

  const Job& job_;
  Result& result_;
  FirstPass* seen_;
  EventDeriver deriver_;
  Thumbnails thumbnails_;
  double first_clock_ = 0;
};

/// Masking looks for smaller faces than analysis does in large frames, since they can be known.
void search_for_small_faces(Playback& playback, GstElement*& detector) {
  constexpr int kRecognisable = 21;  // Pixels.
  playback.then([&detector, height = 0](GstBuffer*& /*buffer*/, const GstVideoInfo& info) mutable {
    if (std::exchange(height, info.height) == info.height) return;
    g_object_set(detector, "min-size", height > 27 * kRecognisable ? kRecognisable : 0, nullptr);
  });
}

void analyse(const Job& job, Collector& collector, bool write_copy, double share) {
  const AnnotateOptions& options = job.options;
  GstElement* detector = nullptr;
  Playback playback(job.recording, job.decoder_threads);
  if (options.masks() && options.min_size == 0) search_for_small_faces(playback, detector);
  detector =
      playback.then("agefacedetect",
                    {{"source", as_stored(job.recording.name)},
                     {"model", options.detector},
                     {"threshold", fmt::format("{}", options.threshold)},
                     {"min-size", std::to_string(options.min_size)},
                     {"inference-interval", options.every_frame || options.masks() ? "1" : "0"}});
  playback.then("agefocus");
  playback.then("ageestimate", {{"model", options.model},
                                {"age-limit", fmt::format("{}", options.age_limit)},
                                {"reclassify-interval", options.every_frame ? "1" : "0"}});
  playback.then(
      [&](GstBuffer*& buffer, const GstVideoInfo& info) { collector.observe(buffer, info); });
  if (write_copy) {
    playback.then("ageoverlay", {{"mask", options.mask}});
    playback.write_copy(!options.no_audio);
  }
  playback.run([&](double done) { job.progress(share * done); });
}

void write_masked_copy(const Job& job, const Result& result, const FirstPass& seen) {
  job.review.confirm(result);
  const auto boxes = seen.plan.boxes(job.review.rules_for(result.source));
  if (stamp_of(job.recording.path) != result.stamp) throw Error("changed while it was read");
  size_t frame = 0;
  Playback playback(job.recording, job.decoder_threads);
  playback.then([&](GstBuffer*& buffer, const GstVideoInfo& info) {
    if (frame == boxes.size() || GST_BUFFER_PTS(buffer) != seen.timestamps[frame]) {
      throw Error("gave other frames in the second pass of masking");
    }
    buffer = gst_buffer_make_writable(buffer);
    write_record(buffer, {.width = info.width, .height = info.height, .doubtful = boxes[frame++]});
  });
  playback.then("ageoverlay", {{"mask", "all"}});
  playback.write_copy(!job.options.no_audio);
  playback.run([&](double done) { job.progress((1 + done) / 2); });
}

}  // namespace

Result run_job(const Job& job) {
  Result result{.source = job.recording.name,
                .stamp = stamp_of(job.recording.path),
                .settings = job.settings,
                .age_limit = job.options.age_limit};
  const bool copies = !job.recording.copy.empty();
  const bool two_passes = copies && job.options.masks() && job.recording.is_file();
  FirstPass seen;
  Collector collector(job, result, two_passes ? &seen : nullptr);
  try {
    analyse(job, collector, copies && !two_passes, two_passes ? 0.5 : 1);
    collector.close(EndReason::kEos);
    if (two_passes) write_masked_copy(job, result, seen);
  } catch (const RunError&) {
    collector.close(EndReason::kStop);  // For whoever reads the events as they come.
    throw;
  } catch (const std::runtime_error& error) {
    result.fault = error.what();
    collector.close(EndReason::kStop);
  }
  return result;
}

}  // namespace agelens
