#pragma once

#include <string>
#include <string_view>

#include "record/events.hpp"

// The words and spellings that every published form of a record shares.

namespace agelens {

const char* name_of(BlurGroup group);
const char* name_of(Verdict verdict);
const char* name_of(EventType type);
const char* name_of(EndReason reason);

/// The inverse of `name_of`. Throws Error.
template <class Enum>
Enum named(std::string_view name);

/// Seconds since 1970 as "2027-01-01T10:00:02.000Z", held within the years 1900 to 9999.
std::string utc_text(double seconds);
/// The inverse of `utc_text`. Throws Error.
double utc_from_text(const std::string& text);

}  // namespace agelens
