#pragma once

#include <fmt/core.h>

#include <CLI/CLI.hpp>

namespace agelens {

/// Checks an option's range. CLI::Range lets "nan" through.
inline CLI::Validator between(double least, double most) {
  const std::string range = fmt::format("{} to {}", least, most);
  return {[=](const std::string& text) {
            double value = 0;
            const bool fits =
                CLI::detail::lexical_cast(text, value) && value >= least && value <= most;
            return fits ? "" : text + " is not a number from " + range;
          },
          range};
}

}  // namespace agelens
