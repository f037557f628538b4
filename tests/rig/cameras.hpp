#pragma once

#include <string>
#include <vector>

#include "rig/server.hpp"

namespace agelens::testing {

/// The two clips that simulated cameras replay.
class Footage {
 public:
  /// Encodes the first `seconds` of `clip`, cropped by `videocrop`'s `crop` and then scaled.
  Footage(const std::string& clip, const std::string& crop, int width, int height, int seconds);

  /// 256x192, with a man's face about 90 px high a little left of the centre.
  static const Footage& small();

  [[nodiscard]] std::string busy() const { return scratch_ / "busy.h264"; }
  [[nodiscard]] std::string empty() const { return scratch_ / "empty.h264"; }

 private:
  Scratch scratch_;
};

/// A gst-rtsp-server with any number of streams. See simulated_camera.cpp for the `arguments`.
class Cameras : public Server {
 public:
  explicit Cameras(const std::vector<std::string>& arguments,
                   const Footage& footage = Footage::small());

  /// `login` is what stands between `//` and the host.
  [[nodiscard]] std::string url(const std::string& stream, const std::string& login = "") const;
};

}  // namespace agelens::testing
