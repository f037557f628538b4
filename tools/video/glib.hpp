#pragma once

#include <gst/gst.h>

#include <string>

#include "base/owned.hpp"

namespace agelens {

/// gst_caps_unref and its like are static, and would make a type of its own in each source file.
inline void unref_mini_object(void* object) {
  gst_mini_object_unref(GST_MINI_OBJECT_CAST(object));
}

using OwnedPad = Owned<GstPad, gst_object_unref>;
using OwnedCaps = Owned<GstCaps, unref_mini_object>;
using OwnedMessage = Owned<GstMessage, unref_mini_object>;

/// Frees a string that GLib allocated, and returns its text; empty for null.
inline std::string taken(char* text) {
  const Owned<char, g_free> owned(text);
  return text == nullptr ? "" : text;
}

}  // namespace agelens
