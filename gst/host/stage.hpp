#pragma once

#include <gst/gst.h>

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "host/frame.hpp"
#include "host/properties.hpp"
#include "host/timeline.hpp"
#include "record/events.hpp"

namespace agelens {

/// Totals for the `stats` property, in the order of ElementType::counters.
using Counts = std::array<uint64_t, 6>;

/// What one element does to its stream, from READY to PAUSED and until it is back. One thread at a
/// time calls it, with no lock held. Whatever it throws becomes an error on the bus.
class Stage {
 public:
  explicit Stage(GstElement* element) : element_(element) {}
  virtual ~Stage() = default;

  /// Called after construction, and before a frame if a live property has changed.
  virtual void configure(const PropertyValues& /*settings*/) {}
  /// Frames like this will follow. Slow work that is done now does not delay the first.
  virtual void prepare(const GstVideoInfo& /*video*/) {}
  /// The buffer is writable, though its pixels may be shared.
  virtual void process(Frame& frame, const Moment& moment) = 0;
  /// Every track is over: the stream has ended, been flushed, replaced or silent, or is stopping.
  virtual void interrupt(EndReason /*reason*/) {}
  /// Sees downstream's answer to an allocation query.
  virtual void allocated(GstQuery* /*query*/) {}
  [[nodiscard]] virtual Counts counts() const = 0;

 protected:
  [[nodiscard]] GstElement* element() const { return element_; }

 private:
  GstElement* element_;
};

/// All that tells one of our elements from another.
struct ElementType {
  const char* name;
  const char* type_name;
  const char* title;
  const char* classification;
  const char* description;
  std::vector<Property> properties;
  /// The fields of `stats` after `frames`, and their explanation for gst-inspect.
  std::vector<const char*> counters;
  const char* stats_description;
  std::unique_ptr<Stage> (*make)(GstElement* element, const PropertyValues& settings);
  /// Unless null, answers another element's custom query, on any thread. Returns whether it did.
  bool (*answer)(GstQuery* query, const PropertyValues& settings) = nullptr;
  /// Unless null, the name and caps of a second source pad that can be requested.
  const char* side_pad = nullptr;
  const char* side_caps = nullptr;
};

template <class Kind>
std::unique_ptr<Stage> make_stage(GstElement* element, const PropertyValues& settings) {
  return std::make_unique<Kind>(element, settings);
}

/// Registers a GstBaseTransform that runs the type's stage. `type` must live for ever.
bool register_element(GstPlugin* plugin, const ElementType& type);

void post_warning(GstElement* element, const std::string& text);

}  // namespace agelens
