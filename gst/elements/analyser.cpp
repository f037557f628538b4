#include "elements/analyser.hpp"

#include <algorithm>

#include "base/owned.hpp"
#include "detect/still_detector.hpp"
#include "elements/mask_query.hpp"
#include "image/square_pixels.hpp"
#include "meta/regions.hpp"
#include "record/geometry.hpp"

namespace agelens {
namespace {

/// Seconds for which GAP-flagged buffers are taken on trust.
constexpr double kLongestRepeat = 1;

/// Gives each face's track id to the region that it came from, and makes the others doubtful.
void claim_regions(std::vector<Region*> regions, FrameRecord& record) {
  const cv::Rect2f whole(0, 0, record.width, record.height);
  for (const Face& face : record.faces) {
    const auto fit = [&](Region* region) { return overlap(box_of(*region) & whole, face.box); };
    const auto best = std::ranges::max_element(regions, {}, fit);
    if (best == regions.end() || fit(*best) == 0) continue;
    (*best)->id = region_id(face.track);
    regions.erase(best);
  }
  for (const Region* region : regions) {
    if (const cv::Rect2f box = box_of(*region) & whole; !box.empty())
      record.doubtful.push_back(box);
  }
}

}  // namespace

std::optional<FrameRecord> record_on(const Frame& frame) {
  std::optional<FrameRecord> record = read_record(frame.buffer());
  if (record && cv::Size(record->width, record->height) != frame.size()) record.reset();
  return record;
}

Property model_property(const char* description) {
  return {g_param_spec_string("model", "Model", description, "default", kFixed)};
}

Property source_property() {
  return {
      g_param_spec_string("source", "Source",
                          "The name of the camera or file in the records that this element "
                          "starts. Track ids are counted for each name. Unset: the element's name",
                          nullptr, kFixed)};
}

Analyser::Analyser(GstElement* element, const PropertyValues& settings)
    : Stage(element), source_(settings.text("source")) {
  if (source_.empty()) source_ = Owned<char, g_free>(gst_element_get_name(element)).get();
}

FrameRecord Analyser::begin_record(const Frame& frame, const Moment& moment) {
  return {.source = source_,
          .frame = frames_++,
          .pts = moment.pts,
          .utc = moment.utc,
          .width = frame.size().width,
          .height = frame.size().height,
          .clock = moment.clock};
}

void Analyser::attach(const Frame& frame, const FrameRecord& record) {
  write_record(frame.buffer(), record);
  mirror_.add_faces(frame.buffer(), record);
}

Luma Analyser::squared(Frame& frame, FrameRecord& record) {
  const cv::Size size = square_size(frame.size(), frame.pixel_aspect());
  rescale(record, size);
  return with_height(frame.luma(), size.height, squared_);
}

void Analyser::restore(const Frame& frame, FrameRecord& record) {
  rescale(record, frame.size());
}

const FrameRecord* Analyser::repeated(const Frame& frame, const Moment& moment) const {
  const bool repeats = GST_BUFFER_FLAG_IS_SET(frame.buffer(), GST_BUFFER_FLAG_GAP) &&
                       !moment.jumped && analysed_.width > 0 &&
                       moment.clock - analysed_at_ < kLongestRepeat;
  return repeats ? &analysed_ : nullptr;
}

void Analyser::remember(FrameRecord record, const Moment& moment) {
  analysed_ = std::move(record);
  analysed_at_ = moment.clock;
}

std::optional<FrameRecord> Annotator::adopt(Frame& frame, const Moment& moment) {
  const FaceRegions regions(frame.buffer());
  FrameRecord record = begin_record(frame, moment);
  const bool no_detector_yet = !follower_ && regions.all().empty();
  // A record would lift the masks from all but its faces. Without a detector, nobody has looked.
  // Behind ours, a flip or crop has dropped its record, and the regions lack the doubtful boxes.
  if (is_masked_downstream(element()) && (no_detector_yet || is_searched_upstream(element()))) {
    return std::nullopt;
  }
  if (no_detector_yet) return record;
  if (!follower_) follower_ = std::make_unique<Follower>();
  if (moment.jumped) follower_->reset();

  // As `doubtful`, the boxes are brought into square pixels with the record.
  for (const Region* region : regions.all()) {
    const cv::Rect2f box = box_of(*region) & cv::Rect2f({}, frame.size());
    if (!box.empty() && record.doubtful.size() < kMaxFaces) record.doubtful.push_back(box);
  }
  in_square_pixels(frame, record, [&](const Luma& luma) {
    follower_->adopt(luma, std::exchange(record.doubtful, {}), record);
  });
  claim_regions(regions.all(), record);
  return record;
}

void Annotator::process(Frame& frame, const Moment& moment) {
  std::optional<FrameRecord> found = record_on(frame);
  const bool ours = found.has_value();
  if (!ours) found = adopt(frame, moment);
  if (!found) return;
  FrameRecord& record = *found;
  if (record.source != last_source_) {
    // Track ids mean nothing across sources.
    if (last_source_) interrupt(EndReason::kRestart);
    last_source_ = record.source;
  }

  const FrameRecord* before = repeated(frame, moment);
  if (before != nullptr) {
    for (Face& face : record.faces) {
      const auto same = std::ranges::find(before->faces, face.track, &Face::track);
      if (same == before->faces.end()) continue;
      face.focus = same->focus;
      face.quality = same->quality;
      if (part_ == Part::kAge) face.age = same->age;
    }
  } else if (record.faces.empty()) {
    annotate({.width = record.width, .height = record.height}, record);  // No pixel will be read.
  } else {
    in_square_pixels(frame, record, [&](const Luma& luma) { annotate(luma, record); });
  }
  ours ? amend_record(frame.buffer(), record, part_) : attach(frame, record);
  if (part_ == Part::kAge) AnalyticsMirror::add_ages(frame.buffer(), record);
  report(record, moment.jumped ? EndReason::kRestart : EndReason::kLeft);
  if (before == nullptr) remember(std::move(record), moment);
}

void Annotator::interrupt(EndReason /*reason*/) {
  forget();
  if (follower_) follower_->reset();
}

}  // namespace agelens
