#pragma once

#include <map>
#include <string>

#include "watch/config/config.hpp"
#include "watch/report/alerter.hpp"

// The JSON that `watch` adds to the elements' records.

namespace agelens::watch {

std::string alert_json(const Alert& alert, const FrameRecord& record, double age_limit);

/// Home Assistant's discovery messages for one camera, by topic.
std::map<std::string, std::string> discovery(const MqttConfig& mqtt, const CameraConfig& camera,
                                             bool counts_only);

}  // namespace agelens::watch
