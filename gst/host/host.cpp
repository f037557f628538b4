#include "host/host.hpp"

#include <cmath>

#include "base/error.hpp"
#include "meta/fields.hpp"

namespace agelens {

void Host::set(size_t index, const GValue* value) {
  const Property& property = type_.properties.at(index);
  const std::string name = property.spec->name;
  if (G_VALUE_HOLDS_DOUBLE(value) && std::isnan(g_value_get_double(value))) {
    throw Error("'" + name + "' must be a number");
  }
  const std::scoped_lock lock(mutex_);
  if (running_) {
    if ((property.spec->flags & GST_PARAM_MUTABLE_PLAYING) == 0) {
      throw Error("'" + name + "' can be changed only in the NULL or READY state");
    }
    if (property.check != nullptr) property.check(text_of(value));
  }
  g_value_copy(value, settings_.at(index));
  changed_ = true;
}

void Host::get(size_t index, GValue* value) const {
  const std::scoped_lock lock(mutex_);
  g_value_copy(settings_.at(index), value);
}

GstStructure* Host::stats() const {
  GstStructure* stats = gst_structure_new_empty("agelens-stats");
  FieldWriter fields(stats);
  const std::scoped_lock lock(mutex_);
  fields.set("frames"_key, frames_);
  for (size_t i = 0; i < type_.counters.size(); ++i) {
    fields.set(Key{g_quark_from_string(type_.counters[i])}, counts_.at(i));
  }
  return stats;
}

bool Host::answer(GstQuery* query) const {
  if (type_.answer == nullptr) return false;
  const std::scoped_lock lock(mutex_);
  return type_.answer(query, settings_);
}

PropertyValues Host::take_settings() {
  const std::scoped_lock lock(mutex_);
  changed_ = false;
  return settings_;
}

void Host::start() {
  const PropertyValues settings = take_settings();
  std::unique_ptr<Stage> stage = type_.make(GST_ELEMENT(transform_), settings);
  stage->configure(settings);
  stage_ = std::move(stage);
  timeline_ = {};
  info_ = {};
  stream_id_.clear();
  size_ = {};
  const std::scoped_lock lock(mutex_);
  running_ = true;
  frames_ = 0;
  counts_ = {};
}

void Host::stop() {
  const std::unique_ptr<Stage> stage = std::move(stage_);
  if (!stage) return;
  {
    const std::scoped_lock lock(mutex_);
    running_ = false;
  }
  stage->interrupt(EndReason::kStop);
  const Counts counts = stage->counts();
  const std::scoped_lock lock(mutex_);
  counts_ = counts;
}

void Host::set_caps(GstCaps* caps) {
  if (!gst_video_info_from_caps(&info_, caps)) {
    info_ = {};
    throw Error("the video's caps are incomplete");
  }
  if (stage_) stage_->prepare(info_);
}

void Host::allocated(GstQuery* query) {
  if (stage_) stage_->allocated(query);
}

void Host::handle(GstEvent* serialised_event) {
  if (!stage_) return;
  switch (GST_EVENT_TYPE(serialised_event)) {
    case GST_EVENT_EOS:
      return interrupt(EndReason::kEos);
    case GST_EVENT_FLUSH_STOP:
      return interrupt(EndReason::kFlush);
    case GST_EVENT_SEGMENT:
      return timeline_.note_segment();
    case GST_EVENT_GAP:
      if (timeline_.outlasted_by(serialised_event, transform_->segment))
        interrupt(EndReason::kLeft);
      return;
    case GST_EVENT_STREAM_START: {
      const char* id = nullptr;
      gst_event_parse_stream_start(serialised_event, &id);
      const std::string previous = std::exchange(stream_id_, id);
      if (!previous.empty() && previous != stream_id_) interrupt(EndReason::kRestart);
      return;
    }
    default:
      return;
  }
}

void Host::process(GstBuffer* buffer) {
  if (!stage_ || info_.finfo == nullptr) throw Error("a buffer came before its caps");
  if (changed_) stage_->configure(take_settings());
  if (gst_buffer_n_memory(buffer) == 0 && GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_GAP))
    return;
  Frame frame(buffer, info_);
  Moment moment = timeline_.next(buffer, transform_->segment, info_);
  const cv::Size previous = std::exchange(size_, frame.size());
  moment.jumped |= !previous.empty() && previous != size_;
  stage_->process(frame, moment);
  tally(1);
}

void Host::interrupt(EndReason reason) {
  timeline_.forget();
  stage_->interrupt(reason);
  tally(0);
}

void Host::tally(uint64_t frames) {
  const Counts counts = stage_->counts();
  const std::scoped_lock lock(mutex_);
  frames_ += frames;
  counts_ = counts;
}

}  // namespace agelens
