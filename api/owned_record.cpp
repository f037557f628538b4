#include "owned_record.hpp"

#include <cmath>
#include <utility>

#include "record/json.hpp"

namespace agelens {

OwnedRecord::OwnedRecord(FrameRecord record)
    : AgelensRecord{}, record_(std::move(record)), views_(record_.faces.size()) {
  for (size_t i = 0; i < views_.size(); ++i) {
    show(record_.faces[i], views_[i]);
    pointers_.push_back(&views_[i].face);
  }
  static_cast<AgelensRecord&>(*this) = {.source = record_.source.c_str(),
                                        .frame = record_.frame,
                                        .pts = record_.pts.value_or(NAN),
                                        .utc = record_.utc.value_or(NAN),
                                        .width = record_.width,
                                        .height = record_.height,
                                        .face_count = pointers_.size(),
                                        .faces = pointers_.data(),
                                        .live_count = record_.live.size(),
                                        .live = record_.live.data()};
}

void OwnedRecord::show(const Face& face, FaceView& view) {
  for (const std::string& zone : face.zones) view.zones.push_back(zone.c_str());
  view.zones.push_back(nullptr);
  view.face = {.track = face.track,
               .x = face.box.x,
               .y = face.box.y,
               .width = face.box.width,
               .height = face.box.height,
               .confidence = face.confidence,
               .focus = face.focus ? face.focus->score : NAN,
               .quality = face.quality.value_or(NAN),
               .zones = view.zones.data()};
  for (size_t i = 0; i < face.landmarks.size(); ++i) {
    view.face.landmarks[i][0] = face.landmarks[i].x;
    view.face.landmarks[i][1] = face.landmarks[i].y;
  }
  if (!face.age) return;
  const auto& [years, low, high, instant, samples, limit] = *face.age;
  view.age = {years, low, high, instant, samples, limit ? limit->p_under : NAN};
  view.face.age = &view.age;
  if (limit && limit->verdict == Verdict::kUnder) view.face.verdict = AGELENS_UNDER;
  if (limit && limit->verdict == Verdict::kOver) view.face.verdict = AGELENS_OVER;
}

const char* OwnedRecord::json() const {
  std::call_once(json_made_, [this] { json_ = to_json(record_); });
  return json_.c_str();
}

}  // namespace agelens
