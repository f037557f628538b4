#pragma once

#include <gst/gst.h>

#include <optional>

#include "record/events.hpp"

namespace agelens {

/// The name of the structure in the element messages that `ageestimate` posts.
inline constexpr const char* kEventMessageName = "agelens-event";

/// A new message, which the caller owns.
GstMessage* event_message(GstObject* sender, const Event& event);

/// Nothing for any other message.
std::optional<Event> read_event(GstMessage* message);

}  // namespace agelens
