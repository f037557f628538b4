#include "archive/media/pipeline.hpp"

#include <fmt/core.h>

#include "archive/faults.hpp"

namespace agelens {

GstElement* Pipeline::add(const char* factory, Properties properties) {
  GstElement* element = gst_element_factory_make(factory, nullptr);
  if (element == nullptr) {
    throw RunError(fmt::format(
        "GStreamer's element {} is missing; install its base, good, bad, ugly and libav plugins",
        factory));
  }
  gst_bin_add(GST_BIN(get()), element);
  for (const auto& [name, value] : properties) {
    if (g_object_class_find_property(G_OBJECT_GET_CLASS(element), name)->value_type ==
        G_TYPE_STRING) {
      g_object_set(element, name, value.c_str(), nullptr);  // As it is, quotes and all.
    } else {
      gst_util_set_object_arg(G_OBJECT(element), name, value.c_str());
    }
  }
  return element;
}

void Pipeline::link(const std::vector<GstElement*>& elements) {
  for (size_t i = 1; i < elements.size(); ++i) {
    if (gst_element_link_pads_full(elements[i - 1], nullptr, elements[i], nullptr,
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

void Pipeline::rethrow() {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace agelens
