#include "meta/event_message.hpp"

#include "base/error.hpp"
#include "meta/fields.hpp"
#include "record/names.hpp"

namespace agelens {

GstMessage* event_message(GstObject* sender, const Event& event) {
  OwnedStructure structure(gst_structure_new_empty(kEventMessageName));
  FieldWriter fields(structure.get());
  fields.set("type", name_of(event.type));
  fields.set("source", event.source);
  fields.set("track", event.track);
  fields.set("start", event.start);
  fields.set("end", event.end);
  if (event.reason) fields.set("reason", name_of(*event.reason));
  fields.set("pts", event.pts);
  if (event.utc) fields.set("utc", utc_text(*event.utc));
  fields.set("duration", event.duration);
  fields.set("zones", event.zones);
  fields.set("entered", event.entered);
  if (event.age) fields.set("age", *event.age, false);
  return gst_message_new_element(sender, structure.release());
}

std::optional<Event> read_event(GstMessage* message) try {
  if (GST_MESSAGE_TYPE(message) != GST_MESSAGE_ELEMENT ||
      !gst_message_has_name(message, kEventMessageName)) {
    return std::nullopt;
  }
  const FieldReader fields(gst_message_get_structure(message));
  Event event{.type = named<EventType>(fields.text("type")),
              .source = fields.text("source"),
              .track = fields.id("track"),
              .start = fields.optional_number("start"),
              .end = fields.optional_number("end"),
              .pts = fields.optional_number("pts"),
              .duration = fields.number("duration"),
              .zones = fields.texts("zones"),
              .entered = fields.texts("entered"),
              .age = fields.optional_age("age")};
  if (fields.has("utc")) event.utc = utc_from_text(fields.text("utc"));
  if (fields.has("reason")) event.reason = named<EndReason>(fields.text("reason"));
  return event;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace agelens
