#pragma once

#include <gst/video/video.h>

#include "draw/canvas.hpp"
#include "image/luma.hpp"

namespace agelens {

/// The raw video that a Frame understands. The caller owns the result.
GstCaps* frame_caps();

/// A borrowed buffer's picture, which is mapped only when asked for and is never copied for
/// reading. Metas may still be added to the buffer.
class Frame {
 public:
  Frame(GstBuffer* buffer, const GstVideoInfo& info);
  ~Frame();
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

  [[nodiscard]] GstBuffer* buffer() const { return buffer_; }
  /// Of the visible picture, after any crop meta.
  [[nodiscard]] cv::Size size() const { return visible_.size(); }
  [[nodiscard]] double pixel_aspect() const {
    return static_cast<double>(info_.par_n) / info_.par_d;
  }

  /// These throw Error if the buffer does not hold what its caps and metas claim. A canvas needs a
  /// writable buffer, and ends any earlier view.
  Luma luma();
  Canvas canvas();

 private:
  void check_layout() const;
  void map(GstMapFlags access);
  void unmap();

  GstBuffer* buffer_;
  const GstVideoInfo& info_;
  const GstVideoMeta* layout_;
  cv::Size stored_;
  cv::Rect visible_;
  GstVideoFrame mapped_{};
  int access_ = 0;
};

}  // namespace agelens
