#pragma once

#include <string_view>
#include <vector>

#include "video/pipeline.hpp"

namespace agelens {

/// Starts GStreamer with our elements. Call it before any thread begins. Without `web_proxy`,
/// connections ignore `http_proxy`, which GIO would also apply to the cameras on the local network.
void start_gstreamer(bool web_proxy);

/// The media type of the first structure; empty if there is none.
std::string_view kind_of(const GstCaps* caps);
/// What a new pad carries, or will.
OwnedCaps caps_of(GstPad* pad);

/// Sets up each video decoder that joins the pipeline.
void tune_decoders(Pipeline& pipeline, int threads);

/// Adds the steps, not yet linked, that make decoded video upright and its pixels square. Most
/// video passes through them untouched. `direction` is that of `videoflip`; "auto" obeys the tags.
std::vector<GstElement*> add_upright_steps(Pipeline& pipeline, const char* direction = "auto");

}  // namespace agelens
