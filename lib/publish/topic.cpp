#include "publish/topic.hpp"

#include <fmt/core.h>
#include <mosquitto.h>

#include "base/error.hpp"

namespace agelens {
namespace {

constexpr size_t kLongestTopic = 1024;

bool acceptable(std::string_view text) {
  return mosquitto_validate_utf8(text.data(), static_cast<int>(text.size())) == MOSQ_ERR_SUCCESS;
}

}  // namespace

std::string topic_level(std::string_view name) {
  if (name.empty()) return "%";
  const bool unicode = acceptable(name);
  std::string level;
  for (const char letter : name) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool printable = unicode || (byte >= ' ' && byte <= '~');
    if (printable && std::string_view("/+#$%").find(letter) == std::string_view::npos) {
      level += letter;
    } else {
      level += fmt::format("%{:02X}", byte);
    }
  }
  return level;
}

void check_topic(const std::string& topic) {
  if (topic.empty() || topic.size() > kLongestTopic) {
    throw Error(fmt::format("an MQTT topic must have 1 to {} bytes", kLongestTopic));
  }
  if (!acceptable(topic)) throw Error("an MQTT topic must be UTF-8 without control characters");
  if (topic.front() == '$' || mosquitto_pub_topic_check(topic.c_str()) != MOSQ_ERR_SUCCESS) {
    throw Error(fmt::format("the MQTT topic '{}' must not hold + or #, or start with $", topic));
  }
}

}  // namespace agelens
