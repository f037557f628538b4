#pragma once

#include <gst/gst.h>

#include <optional>

#include "record/record.hpp"

// GstAgeMeta: a GstCustomMeta whose structure holds a frame record, as docs/records.md describes.
// It is copied and scaled with its buffer, and dropped by elements that crop or turn the picture.

namespace agelens {

inline constexpr const char* kAgeMetaName = "GstAgeMeta";

/// Registers the meta, unless this process has it. Needs gst_init. The functions below call it.
void register_age_meta();

/// The buffer's record, with any edits that were made to its boxes or to their region metas.
/// Nothing if there is no meta, or if someone has left it malformed.
std::optional<FrameRecord> read_record(GstBuffer* buffer);

/// Gives a writable buffer this record in place of any other, and a `face` region meta for each
/// face, whose id is the track's.
void write_record(GstBuffer* buffer, const FrameRecord& record);

/// What a stage adds to each face. Both parts include `quality`.
enum class Part : uint8_t { kFocus, kAge };

/// Does what `write_record` does, at a fraction of the cost, for a record that `read_record` gave
/// for this buffer and in which only `part` has changed.
void amend_record(GstBuffer* buffer, const FrameRecord& record, Part part);

}  // namespace agelens
