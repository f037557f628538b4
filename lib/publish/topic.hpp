#pragma once

#include <string>
#include <string_view>

namespace agelens {

/// A user's name as exactly one level of an MQTT topic. `/`, `+`, `#`, `$`, `%` and whatever a
/// broker would refuse become `%XX`, so different names give different levels.
std::string topic_level(std::string_view name);

/// Throws Error unless one may publish under `topic`, which may have several levels.
void check_topic(const std::string& topic);

}  // namespace agelens
