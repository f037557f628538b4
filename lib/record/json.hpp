#pragma once

#include <string>
#include <string_view>

#include "record/events.hpp"
#include "record/record.hpp"

// Records as docs/records.md describes them. No function here depends on the locale.

namespace agelens {

/// One line, without its newline. Bytes that are not UTF-8 become U+FFFD.
std::string to_json(const FrameRecord& record);
std::string to_json(const Event& event);

/// These ignore fields that they do not know, and throw Error for anything else that is wrong.
/// A frame's `clock` becomes its `pts`, and `live` the tracks of its faces.
FrameRecord frame_from_json(std::string_view line);
Event event_from_json(std::string_view line);

}  // namespace agelens
