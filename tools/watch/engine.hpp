#pragma once

#include <memory>
#include <vector>

#include "watch/config/config.hpp"

namespace agelens::watch {

/// What all cameras share: GStreamer with our elements, and the models. While it lives the models
/// stay loaded, even when every camera is offline.
class Engine {
 public:
  /// Throws Error for a missing element or a bad model.
  explicit Engine(const Config& config);

 private:
  std::vector<std::shared_ptr<const void>> models_;
};

}  // namespace agelens::watch
