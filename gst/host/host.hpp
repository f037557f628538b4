#pragma once

#include <gst/base/gstbasetransform.h>

#include <atomic>
#include <mutex>

#include "host/stage.hpp"

namespace agelens {

/// The state of one element: its settings, which any thread may touch, and its stage, which it
/// feeds with the stream. Methods throw Error.
class Host {
 public:
  Host(GstBaseTransform* transform, const ElementType& type)
      : transform_(transform), type_(type), settings_(type.properties) {}

  /// While the element runs, refuses a fixed property and text that fails its check.
  void set(size_t index, const GValue* value);
  void get(size_t index, GValue* value) const;
  [[nodiscard]] GstStructure* stats() const;
  bool answer(GstQuery* query) const;

  void start();
  void stop();

  // These run on the streaming thread.
  void set_caps(GstCaps* caps);
  void allocated(GstQuery* query);
  void handle(GstEvent* serialised_event);
  void process(GstBuffer* buffer);

  [[nodiscard]] const ElementType& type() const { return type_; }

 private:
  PropertyValues take_settings();
  void interrupt(EndReason reason);
  void tally(uint64_t frames);

  GstBaseTransform* transform_;
  const ElementType& type_;

  mutable std::mutex mutex_;
  PropertyValues settings_;
  bool running_ = false;
  uint64_t frames_ = 0;
  Counts counts_{};
  std::atomic<bool> changed_ = false;

  std::unique_ptr<Stage> stage_;
  Timeline timeline_;
  GstVideoInfo info_{};
  std::string stream_id_;
  cv::Size size_;
};

}  // namespace agelens
