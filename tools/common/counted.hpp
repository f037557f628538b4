#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace agelens {

/// Such as "1 track" or "2 tracks".
inline std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace agelens
