#include "meta/event_message.hpp"

#include "base/error.hpp"
#include "meta/fields.hpp"
#include "record/names.hpp"

namespace agelens {

GstMessage* event_message(GstObject* sender, const Event& event) {
  OwnedStructure structure(gst_structure_new_empty(kEventMessageName));
  FieldWriter fields(structure.get());
  fields.set("type"_key, name_of(event.type));
  fields.set("source"_key, event.source);
  fields.set("track"_key, event.track);
  fields.set("start"_key, event.start);
  fields.set("end"_key, event.end);
  if (event.reason) fields.set("reason"_key, name_of(*event.reason));
  fields.set("pts"_key, event.pts);
  if (event.utc) fields.set("utc"_key, utc_text(*event.utc));
  fields.set("duration"_key, event.duration);
  fields.set("zones"_key, event.zones);
  fields.set("entered"_key, event.entered);
  if (event.age) fields.set("age"_key, *event.age, false);
  return gst_message_new_element(sender, structure.release());
}

std::optional<Event> read_event(GstMessage* message) try {
  if (GST_MESSAGE_TYPE(message) != GST_MESSAGE_ELEMENT ||
      !gst_message_has_name(message, kEventMessageName)) {
    return std::nullopt;
  }
  const FieldReader fields(gst_message_get_structure(message));
  Event event{.type = named<EventType>(fields.text("type"_key)),
              .source = fields.text("source"_key),
              .track = fields.id("track"_key),
              .start = fields.optional_number("start"_key),
              .end = fields.optional_number("end"_key),
              .pts = fields.optional_number("pts"_key),
              .duration = fields.number("duration"_key),
              .zones = fields.texts("zones"_key),
              .entered = fields.texts("entered"_key),
              .age = fields.optional_age("age"_key)};
  if (fields.has("utc"_key)) event.utc = utc_from_text(fields.text("utc"_key));
  if (fields.has("reason"_key)) event.reason = named<EndReason>(fields.text("reason"_key));
  return event;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace agelens
