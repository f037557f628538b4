#pragma once

#include <cmath>
#include <string>

namespace agelens {

/// One line. Bytes that are not UTF-8 become U+FFFD.
template <class Json>
std::string json_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// A number to publish. JSON has none that is not finite, so those become 0.
inline double rounded(double value, int decimals) {
  const double scale = std::pow(10, decimals);
  const double result = std::round(value * scale) / scale;
  return std::isfinite(result) ? result : 0;
}

}  // namespace agelens
