#include "video/pipeline.hpp"

#include <fmt/core.h>

#include "base/error.hpp"

namespace agelens {

bool has_property(GstElement* element, const char* name) {
  return g_object_class_find_property(G_OBJECT_GET_CLASS(element), name) != nullptr;
}

void set_properties(GstElement* element, Properties properties) {
  for (const auto& [name, value] : properties) {
    if (g_object_class_find_property(G_OBJECT_GET_CLASS(element), name)->value_type ==
        G_TYPE_STRING) {
      g_object_set(element, name, value.c_str(), nullptr);
    } else {
      gst_util_set_object_arg(G_OBJECT(element), name, value.c_str());
    }
  }
}

GstElement* Pipeline::add(const char* factory, Properties properties) {
  GstElement* element = gst_element_factory_make(factory, nullptr);
  if (element == nullptr) {
    throw Error(fmt::format(
        "GStreamer's element {} is missing; install its base, good, bad, ugly and libav plugins",
        factory));
  }
  gst_bin_add(GST_BIN(get()), element);
  set_properties(element, properties);
  return element;
}

void Pipeline::link(const std::vector<GstElement*>& elements) {
  for (size_t i = 1; i < elements.size(); ++i) {
    if (gst_element_link_pads_full(elements[i - 1], "src", elements[i], "sink",
                                   GST_PAD_LINK_CHECK_TEMPLATE_CAPS) == FALSE) {
      throw Error(fmt::format("{} cannot be linked to {}", GST_ELEMENT_NAME(elements[i - 1]),
                              GST_ELEMENT_NAME(elements[i])));
    }
  }
}

void Pipeline::probe(GstElement* element, const char* pad, GstPadProbeType type, Probe probe) {
  using Bound = std::pair<Pipeline*, Probe>;
  const auto call = [](GstPad* pad, GstPadProbeInfo* info, void* data) {
    Bound& bound = *static_cast<Bound*>(data);
    GstPadProbeReturn verdict = GST_PAD_PROBE_DROP;
    bound.first->guard([&] { verdict = bound.second(pad, info); });
    return verdict;
  };
  gst_pad_add_probe(OwnedPad(gst_element_get_static_pad(element, pad)).get(), type, call,
                    new Bound(this, std::move(probe)),
                    [](void* data) { delete static_cast<Bound*>(data); });
}

void Pipeline::guard(const std::function<void()>& work) noexcept {
  try {
    work();
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    if (failure_) return;
    failure_ = std::current_exception();
    gst_element_post_message(
        get(), gst_message_new_application(GST_OBJECT(get()), gst_structure_new_empty("failed")));
  }
}

OwnedMessage Pipeline::next_message(GstClockTime patience, int kinds) {
  OwnedMessage message(gst_bus_timed_pop_filtered(
      bus_.get(), patience, static_cast<GstMessageType>(kinds | GST_MESSAGE_APPLICATION)));
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  if (message && (GST_MESSAGE_TYPE(message.get()) & kinds) == 0) message.reset();
  return message;
}

void Pipeline::stop() {
  gst_element_set_state(get(), GST_STATE_NULL);
  // A pipeline that failed to start has not dropped its messages, which hold on to it.
  gst_bus_set_flushing(bus_.get(), TRUE);
}

}  // namespace agelens
