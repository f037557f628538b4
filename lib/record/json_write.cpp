#include <nlohmann/json.hpp>

#include "base/json_text.hpp"
#include "record/geometry.hpp"
#include "record/json.hpp"
#include "record/names.hpp"

namespace agelens {
namespace {

using Json = nlohmann::ordered_json;

void add_time(Json& json, const char* key, const std::optional<double>& seconds) {
  if (seconds) json[key] = rounded(*seconds, 6);
}

Json json_of(const std::optional<Age>& age, bool with_instant) {
  if (!age) return nullptr;
  Json json;
  json["years"] = rounded(age->years, 1);
  json["low"] = age->low;
  json["high"] = age->high;
  if (with_instant) json["instant"] = rounded(age->instant, 1);
  json["samples"] = age->samples;
  if (age->limit) {
    json["p_under"] = rounded(age->limit->p_under, 3);
    json["verdict"] = name_of(age->limit->verdict);
  }
  return json;
}

Json json_of(const Face& face, cv::Size frame) {
  const cv::Rect box = whole_pixels(face.box, frame);
  Json json;
  json["track"] = face.track;
  json["box"] = {box.x, box.y, box.width, box.height};
  json["confidence"] = rounded(face.confidence, 3);
  json["zones"] = face.zones;
  for (const cv::Point2f& point : face.landmarks)
    json["landmarks"].push_back({rounded(point.x, 1), rounded(point.y, 1)});
  if (face.focus)
    json["focus"] = {{"score", rounded(face.focus->score, 1)},
                     {"group", name_of(face.focus->group)}};
  if (face.quality) json["quality"] = rounded(*face.quality, 3);
  json["age"] = json_of(face.age, true);
  return json;
}

}  // namespace

std::string to_json(const FrameRecord& record) {
  Json json;
  json["source"] = record.source;
  json["frame"] = record.frame;
  add_time(json, "pts", record.pts);
  if (record.utc) json["utc"] = utc_text(*record.utc);
  json["width"] = record.width;
  json["height"] = record.height;
  Json& faces = json["faces"] = Json::array();
  for (const Face& face : record.faces)
    faces.push_back(json_of(face, {record.width, record.height}));
  return json_text(json);
}

std::string to_json(const Event& event) {
  Json json;
  json["type"] = name_of(event.type);
  json["source"] = event.source;
  json["track"] = event.track;
  add_time(json, "start", event.start);
  add_time(json, "end", event.end);
  if (event.reason) json["reason"] = name_of(*event.reason);
  add_time(json, "pts", event.pts);
  if (event.utc) json["utc"] = utc_text(*event.utc);
  add_time(json, "duration", event.duration);
  json["zones"] = event.zones;
  json["entered"] = event.entered;
  json["age"] = json_of(event.age, false);
  return json_text(json);
}

}  // namespace agelens
