#pragma once

#include <gst/gst.h>

namespace agelens {

/// Makes the elements available by name to a program that links them, whether or not the plugin is
/// installed. Call it after gst_init, any number of times. Throws Error.
void register_elements();

/// The plugin's entry point.
gboolean init_plugin(GstPlugin* plugin);

}  // namespace agelens
