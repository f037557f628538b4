#pragma once

#include <filesystem>

#include "summary.hpp"

namespace agelens {

/// Writes the summary's plots into the folder as SVG files. Throws Error.
void write_plots(const Summary& summary, const std::filesystem::path& folder);

}  // namespace agelens
