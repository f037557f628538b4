#pragma once

#include <gst/gst.h>

#include <string>

#include "base/owned.hpp"

namespace agelens {

/// An element's second source pad, which carries text beside the video. It exists only while an
/// application has requested it, so hold this object only for a call.
class SidePad {
 public:
  /// `name` may be null.
  SidePad(GstElement* element, const char* name);

  /// Adds the pad; null if there is one already.
  static GstPad* request(GstElement* element, GstPadTemplate* pad_template);
  static void release(GstElement* element, GstPad* pad);

  explicit operator bool() const { return pad_ != nullptr; }

  /// Passes on those of the video's events that concern time and flushing.
  void relay(GstEvent* event);
  /// Throws Error if downstream fails.
  void push(const std::string& text, GstClockTime pts, GstClockTime duration);

 private:
  void announce();

  GstElement* element_;
  Owned<GstPad, gst_object_unref> pad_;
};

}  // namespace agelens
