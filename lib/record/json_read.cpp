#include <array>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "record/json.hpp"
#include "record/names.hpp"

namespace agelens {
namespace {

using Json = nlohmann::json;
using Names = std::vector<std::string>;

/// The field, unless it is absent or null.
const Json* given(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

template <class Value>
std::optional<Value> optional(const Json& object, const char* key) {
  const Json* value = given(object, key);
  return value != nullptr ? std::optional(value->get<Value>()) : std::nullopt;
}

/// The library would convert a fraction too, which is undefined for one that does not fit.
const Json& whole(const Json& object, const char* key) {
  const Json& value = object.at(key);
  if (!value.is_number_integer()) throw Error(std::string(key) + " is not a whole number");
  return value;
}

template <class Enum>
Enum word(const Json& value) {
  return named<Enum>(value.get<std::string>());
}

std::optional<double> utc_of(const Json& object) {
  const auto text = optional<std::string>(object, "utc");
  return text ? std::optional(utc_from_text(*text)) : std::nullopt;
}

std::optional<Age> age_of(const Json& owner) {
  const Json* json = given(owner, "age");
  if (json == nullptr) return std::nullopt;
  Age age{.years = json->at("years"), .low = whole(*json, "low"), .high = whole(*json, "high")};
  age.instant = json->value("instant", age.years);
  age.samples = whole(*json, "samples");
  if (const Json* verdict = given(*json, "verdict")) {
    age.limit = LimitCheck{json->at("p_under"), word<Verdict>(*verdict)};
  }
  return age;
}

Face face_of(const Json& json) {
  Face face;
  face.track = whole(json, "track");
  const std::array<float, 4> box = json.at("box");
  face.box = {box[0], box[1], box[2], box[3]};
  face.confidence = json.at("confidence");
  face.zones = json.value("zones", Names());
  for (size_t i = 0; i < face.landmarks.size(); ++i) {
    const std::array<float, 2> point = json.at("landmarks").at(i);
    face.landmarks[i] = {point[0], point[1]};
  }
  if (const Json* focus = given(json, "focus")) {
    face.focus = Focus{focus->at("score"), word<BlurGroup>(focus->at("group"))};
  }
  face.quality = optional<float>(json, "quality");
  face.age = age_of(json);
  return face;
}

FrameRecord frame_of(const Json& json) {
  FrameRecord record{.source = json.at("source"),
                     .frame = whole(json, "frame"),
                     .pts = optional<double>(json, "pts"),
                     .utc = utc_of(json),
                     .width = whole(json, "width"),
                     .height = whole(json, "height")};
  if (std::min(record.width, record.height) < 1) throw Error("its size is out of range");
  record.clock = record.pts.value_or(0);
  for (const Json& face : json.at("faces")) {
    record.live.push_back(record.faces.emplace_back(face_of(face)).track);
  }
  return record;
}

Event event_of(const Json& json) {
  Event event{.type = word<EventType>(json.at("type")),
              .source = json.at("source"),
              .track = whole(json, "track"),
              .start = optional<double>(json, "start"),
              .end = optional<double>(json, "end"),
              .pts = optional<double>(json, "pts"),
              .utc = utc_of(json),
              .duration = json.value("duration", 0.0),
              .zones = json.value("zones", Names()),
              .entered = json.value("entered", Names()),
              .age = age_of(json)};
  if (const Json* reason = given(json, "reason")) event.reason = word<EndReason>(*reason);
  return event;
}

template <class Record>
Record parse(std::string_view line, const std::string& what, Record (*convert)(const Json&)) {
  try {
    return convert(Json::parse(line));
  } catch (const std::exception& cause) {
    throw Error("not " + what + ": " + cause.what());
  }
}

}  // namespace

FrameRecord frame_from_json(std::string_view line) {
  return parse(line, "a frame record", frame_of);
}

Event event_from_json(std::string_view line) {
  return parse(line, "an event record", event_of);
}

}  // namespace agelens
