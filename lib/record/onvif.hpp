#pragma once

#include <span>
#include <string>

#include "record/record.hpp"

namespace agelens {

/// One frame as an ONVIF `MetadataStream` document, which also deletes the `ended` tracks. ONVIF
/// demands a time: a record without `utc` gets `host_utc`, and a comment that says so.
std::string to_onvif(const FrameRecord& record, std::span<const TrackId> ended, double host_utc);

}  // namespace agelens
