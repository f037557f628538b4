#include "host/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace agelens {
namespace {

/// Timestamps that are this far off have been jolted, as by a jitter buffer, and not restarted.
constexpr double kJitter = 0.5;
constexpr double kUsualPeriod = 0.04;
constexpr double kFrom1900To1970 = 2'208'988'800;

double seconds(GstClockTime time) {
  return static_cast<double>(time) / GST_SECOND;
}

/// Also for a time before the segment, whose running time is negative.
std::optional<double> running_time(const GstSegment& segment, GstClockTime time) {
  if (segment.format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID(time)) return std::nullopt;
  guint64 running = 0;
  const int sign = gst_segment_to_running_time_full(&segment, GST_FORMAT_TIME, time, &running);
  return sign != 0 ? std::optional(sign * seconds(running)) : std::nullopt;
}

std::optional<double> stream_time(const GstSegment& segment, GstClockTime time) {
  if (segment.format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID(time)) return std::nullopt;
  guint64 position = 0;
  const int sign = gst_segment_to_stream_time_full(&segment, GST_FORMAT_TIME, time, &position);
  // A frame that straddles the segment's start is shown from there.
  return sign != 0 ? std::optional(sign > 0 ? seconds(position) : 0) : std::nullopt;
}

std::optional<double> sender_time(GstBuffer* buffer) {
  gpointer state = nullptr;
  const GType api = GST_REFERENCE_TIMESTAMP_META_API_TYPE;
  while (GstMeta* meta = gst_buffer_iterate_meta_filtered(buffer, &state, api)) {
    const auto* stamp = reinterpret_cast<GstReferenceTimestampMeta*>(meta);
    if (gst_caps_get_size(stamp->reference) == 0 || !GST_CLOCK_TIME_IS_VALID(stamp->timestamp)) {
      continue;
    }
    const GstStructure* clock = gst_caps_get_structure(stamp->reference, 0);
    const double time = seconds(stamp->timestamp);
    if (gst_structure_has_name(clock, "timestamp/x-unix")) return time;
    // A sender that does not know the date counts from its own start.
    if (gst_structure_has_name(clock, "timestamp/x-ntp") && time >= kFrom1900To1970) {
      return time - kFrom1900To1970;
    }
  }
  return std::nullopt;
}

double period_of(GstBuffer* buffer, const GstVideoInfo& info) {
  if (GST_BUFFER_DURATION_IS_VALID(buffer) && GST_BUFFER_DURATION(buffer) > 0) {
    return seconds(GST_BUFFER_DURATION(buffer));
  }
  return info.fps_n > 0 ? static_cast<double>(info.fps_d) / info.fps_n : kUsualPeriod;
}

}  // namespace

/// In a time lapse every step is long, and none is a gap.
double Timeline::longest_step() const {
  return std::max(kLongestGap, 1.5 * step_);
}

Moment Timeline::next(GstBuffer* buffer, const GstSegment& segment, const GstVideoInfo& info) {
  Moment moment{.pts = stream_time(segment, GST_BUFFER_PTS(buffer)), .utc = sender_time(buffer)};
  const std::optional<double> running = running_time(segment, GST_BUFFER_PTS(buffer));
  const bool new_segment = std::exchange(new_segment_, false);
  double step = period_of(buffer, info);
  if (new_segment && moment.pts && pts_) {
    moment.jumped = std::abs(*moment.pts - *pts_) > std::max(kJitter, 2 * step);
  } else if (running && running_) {
    const double elapsed = *running - *running_;
    moment.jumped = elapsed < -kJitter || elapsed > longest_step();
    // Frames whose timestamps stand still, or step back, are a period apart all the same.
    if (elapsed > 0) step = elapsed;
  }
  if (std::exchange(started_, true)) clock_ += step;
  step_ = step;
  if (running) {
    running_ = running;
    pts_ = moment.pts;
  } else if (running_) {
    *running_ += step;
  }
  moment.clock = clock_;
  return moment;
}

void Timeline::forget() {
  running_.reset();
  pts_.reset();
}

bool Timeline::outlasted_by(GstEvent* gap, const GstSegment& segment) const {
  GstClockTime start = 0;
  GstClockTime duration = 0;
  gst_event_parse_gap(gap, &start, &duration);
  const std::optional<double> running = running_time(segment, start);
  if (!running || !running_) return false;
  const double length = GST_CLOCK_TIME_IS_VALID(duration) ? seconds(duration) : 0;
  return *running + length - *running_ > longest_step();
}

}  // namespace agelens
