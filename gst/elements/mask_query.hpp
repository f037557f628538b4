#pragma once

#include <gst/gst.h>

// What the elements ask each other, so that masking fails closed. They ask before each frame, so
// the answer is right from the first, whenever the other was linked or its property set.

namespace agelens {

/// Whether an `ageoverlay` downstream of one of our elements is masking.
bool is_masked_downstream(GstElement* element);
/// Whether there is an `agefacedetect` upstream of one of our elements.
bool is_searched_upstream(GstElement* element);

/// Each says yes if `query` is its question, and returns whether it was.
bool confirm_masking(GstQuery* query);
bool confirm_searching(GstQuery* query);

/// Held by each running `ageoverlay`. While a process has none, no element spends time on asking.
class PossibleMasker {
 public:
  PossibleMasker();
  ~PossibleMasker();
  PossibleMasker(const PossibleMasker&) = delete;
  PossibleMasker& operator=(const PossibleMasker&) = delete;
};

}  // namespace agelens
