#pragma once

#include <gst/gst.h>

#include <exception>
#include <functional>
#include <initializer_list>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "archive/media/glib.hpp"

namespace agelens {

/// A GStreamer pipeline that is built element by element, so that no text of the user's is ever
/// parsed as a description, and whose callbacks may throw.
class Pipeline {
 public:
  using Properties = std::initializer_list<std::pair<const char*, std::string>>;
  using Probe = std::function<GstPadProbeReturn(GstPad*, GstPadProbeInfo*)>;

  Pipeline() : bin_(GST_ELEMENT(gst_object_ref_sink(gst_pipeline_new(nullptr)))) {}
  ~Pipeline() { stop(); }
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  [[nodiscard]] GstElement* get() const { return bin_.get(); }

  /// Throws RunError if the element is not installed.
  GstElement* add(const char* factory, Properties properties = {});
  /// Links the elements in turn.
  static void link(const std::vector<GstElement*>& elements);
  void probe(GstElement* element, const char* pad, GstPadProbeType type, Probe probe);

  /// Runs a callback's work. What it throws is kept for `rethrow`, and wakes the bus.
  void guard(const std::function<void()>& work) noexcept;
  void rethrow();

  /// Returns once no callback runs.
  void stop() { gst_element_set_state(get(), GST_STATE_NULL); }

 private:
  Owned<GstElement, gst_object_unref> bin_;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

}  // namespace agelens
