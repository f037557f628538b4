#include "host/side_pad.hpp"

#include <gst/base/gstbasetransform.h>

#include "base/error.hpp"

namespace agelens {
namespace {

using OwnedEvent = Owned<GstEvent, gst_event_unref>;

OwnedEvent sticky(GstPad* pad, GstEventType type) {
  return OwnedEvent(gst_pad_get_sticky_event(pad, type, 0));
}

}  // namespace

SidePad::SidePad(GstElement* element, const char* name)
    : element_(element),
      pad_(name != nullptr ? gst_element_get_static_pad(element, name) : nullptr) {}

GstPad* SidePad::request(GstElement* element, GstPadTemplate* pad_template) {
  const char* name = GST_PAD_TEMPLATE_NAME_TEMPLATE(pad_template);
  if (SidePad(element, name)) return nullptr;
  GstPad* pad = gst_pad_new_from_template(pad_template, name);
  gst_pad_use_fixed_caps(pad);
  return gst_element_add_pad(element, pad) ? pad : nullptr;
}

void SidePad::release(GstElement* element, GstPad* pad) {
  gst_pad_set_active(pad, FALSE);
  gst_element_remove_pad(element, pad);
}

/// Sends whichever of the opening events the pad lacks. It may have been requested in mid-stream.
void SidePad::announce() {
  GstPad* pad = pad_.get();
  GstPad* video = GST_BASE_TRANSFORM_SINK_PAD(element_);
  if (!sticky(pad, GST_EVENT_STREAM_START)) {
    const Owned<char, g_free> id(gst_pad_create_stream_id(pad, element_, GST_PAD_NAME(pad)));
    GstEvent* start = gst_event_new_stream_start(id.get());
    guint group = 0;
    if (const OwnedEvent original = sticky(video, GST_EVENT_STREAM_START);
        original && gst_event_parse_group_id(original.get(), &group)) {
      gst_event_set_group_id(start, group);
    }
    gst_pad_push_event(pad, start);
  }
  if (!gst_pad_has_current_caps(pad)) {
    const Owned<GstCaps, gst_caps_unref> caps(gst_pad_get_pad_template_caps(pad));
    gst_pad_push_event(pad, gst_event_new_caps(caps.get()));
  }
  OwnedEvent segment = sticky(video, GST_EVENT_SEGMENT);
  if (segment && segment != sticky(pad, GST_EVENT_SEGMENT))
    gst_pad_push_event(pad, segment.release());
}

void SidePad::relay(GstEvent* event) {
  if (!pad_) return;
  switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_STREAM_START:
      // Only this revives a pad that has seen the end of a stream.
      if (sticky(pad_.get(), GST_EVENT_EOS)) {
        gst_pad_push_event(pad_.get(), sticky(pad_.get(), GST_EVENT_STREAM_START).release());
      }
      break;
    case GST_EVENT_EOS:
    case GST_EVENT_GAP:
    case GST_EVENT_SEGMENT_DONE:
      announce();
      [[fallthrough]];
    case GST_EVENT_FLUSH_START:
    case GST_EVENT_FLUSH_STOP:
      gst_pad_push_event(pad_.get(), gst_event_ref(event));
      break;
    default:
      break;
  }
}

void SidePad::push(const std::string& text, GstClockTime pts, GstClockTime duration) {
  announce();
  GstBuffer* buffer = gst_buffer_new_memdup(text.data(), text.size());
  GST_BUFFER_PTS(buffer) = pts;
  GST_BUFFER_DURATION(buffer) = duration;
  // A branch that is unlinked, flushing or finished does not stop the video.
  if (const GstFlowReturn flow = gst_pad_push(pad_.get(), buffer); flow < GST_FLOW_EOS) {
    throw Error(std::string("the ") + GST_PAD_NAME(pad_.get()) +
                " branch failed: " + gst_flow_get_name(flow));
  }
}

}  // namespace agelens
