#include "agelens/gst.h"

#include "meta/age_meta.hpp"
#include "owned_record.hpp"

AgelensRecord* agelens_record_from_buffer(GstBuffer* buffer) try {
  g_return_val_if_fail(GST_IS_BUFFER(buffer), nullptr);
  std::optional<agelens::FrameRecord> record = agelens::read_record(buffer);
  return record ? new agelens::OwnedRecord(std::move(*record)) : nullptr;
} catch (const std::exception&) {
  return nullptr;
}
