#pragma once

#include <string>
#include <vector>

#include "record/events.hpp"

namespace agelens::testing {

std::vector<std::string> lines_of(const std::string& text);
/// From lines of JSON.
std::vector<FrameRecord> frames_in(const std::string& text);
std::vector<Event> events_in(const std::string& text);

/// The first track whose events are not `new`, any updates and one `end`; empty if there is none.
std::string broken_track(const std::vector<Event>& events);

}  // namespace agelens::testing
