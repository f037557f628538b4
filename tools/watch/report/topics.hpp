#pragma once

#include <string>

#include "publish/topic.hpp"

namespace agelens::watch {

inline std::string availability_topic(const std::string& prefix) {
  return prefix + "/available";
}

/// Where one camera publishes.
class CameraTopics {
 public:
  CameraTopics(const std::string& prefix, const std::string& camera)
      : base_(prefix + '/' + topic_level(camera)) {}

  [[nodiscard]] std::string available() const { return availability_topic(base_); }
  [[nodiscard]] std::string events() const { return base_ + "/events"; }
  [[nodiscard]] std::string alerts() const { return base_ + "/alerts"; }
  [[nodiscard]] std::string faces() const { return base_ + "/faces"; }
  [[nodiscard]] std::string alerting(const std::string& zone) const {
    return base_ + "/alerting/" + topic_level(zone);
  }

 private:
  std::string base_;
};

}  // namespace agelens::watch
