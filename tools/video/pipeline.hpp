#pragma once

#include <gst/gst.h>

#include <exception>
#include <functional>
#include <initializer_list>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "video/glib.hpp"

namespace agelens {

using Properties = std::initializer_list<std::pair<const char*, std::string>>;

bool has_property(GstElement* element, const char* name);
/// Text is set as it is, and other values are read as in a pipeline description.
void set_properties(GstElement* element, Properties properties);

/// A GStreamer pipeline that is built element by element, so that no text of the user's is ever
/// parsed as a description, and whose callbacks may throw.
class Pipeline {
 public:
  using Probe = std::function<GstPadProbeReturn(GstPad*, GstPadProbeInfo*)>;

  Pipeline() : bin_(GST_ELEMENT(gst_object_ref_sink(gst_pipeline_new(nullptr)))) {}
  ~Pipeline() { stop(); }
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  [[nodiscard]] GstElement* get() const { return bin_.get(); }

  /// Throws Error if the element is not installed.
  GstElement* add(const char* factory, Properties properties = {});
  /// Links the elements in turn, by their templates alone: asking for their caps is slow.
  static void link(const std::vector<GstElement*>& elements);
  void probe(GstElement* element, const char* pad, GstPadProbeType type, Probe probe);

  /// Runs a callback's work. What it throws is kept for `next_message`.
  void guard(const std::function<void()>& work) noexcept;
  /// Waits for a message of these kinds; null if none comes. Throws what a callback has thrown.
  OwnedMessage next_message(GstClockTime patience, int kinds);

  /// Returns once no callback runs.
  void stop();

 private:
  Owned<GstElement, gst_object_unref> bin_;
  Owned<GstBus, gst_object_unref> bus_{gst_element_get_bus(get())};
  std::mutex mutex_;
  std::exception_ptr failure_;
};

}  // namespace agelens
