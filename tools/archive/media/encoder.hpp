#pragma once

#include <filesystem>

#include "archive/files/output.hpp"
#include "video/pipeline.hpp"

namespace agelens {

/// Whether a copy can be written under this name, which picks its format.
bool can_encode(const std::filesystem::path& path);

/// The end of a pipeline that writes a copy. Tags, chapters and captions, where a recording keeps
/// its place, date and cover picture, are left out.
class Encoder {
 public:
  struct Format;

  /// Throws Error, or RunError if the file cannot be written.
  Encoder(Pipeline& pipeline, const std::filesystem::path& path);

  /// The element that takes raw video.
  [[nodiscard]] GstElement* video() const { return video_; }

  /// Whether sound of this kind is copied without decoding it.
  [[nodiscard]] bool copies(const GstCaps* audio) const;
  /// Adds a sound track while the pipeline starts, and returns the element that takes it.
  GstElement* add_audio(const GstCaps* audio);

  /// Throws RunError if the error came from writing the file.
  void check(GstMessage* error, const char* cause) const;
  /// Gives the file its name, once the pipeline has ended.
  void commit() { file_.commit(); }

 private:
  void attach(std::vector<GstElement*> branch, const char* muxer_pad);

  Pipeline& pipeline_;
  const Format& format_;
  Output file_;
  GstElement* muxer_;
  GstElement* sink_;
  GstElement* video_;
};

}  // namespace agelens
