#pragma once

#include <string>

#include "meta/fields.hpp"

namespace agelens {

using OwnedPad = Owned<GstPad, gst_object_unref>;
using OwnedCaps = Owned<GstCaps, gst_caps_unref>;

/// Frees a string that GLib allocated, and returns its text; empty for null.
inline std::string taken(char* text) {
  const Owned<char, g_free> owned(text);
  return text == nullptr ? "" : text;
}

}  // namespace agelens
