#pragma once

#include <cstdio>
#include <string_view>

#include "common/table.hpp"

namespace agelens::watch {

/// One line on stderr, from any thread. The journal adds the time. Nothing about a face is logged.
inline void log(std::string_view line) {
  std::fprintf(stderr, "agelens: %s\n", printable(line).c_str());
}

}  // namespace agelens::watch
