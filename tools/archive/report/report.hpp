#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "archive/report/results.hpp"

namespace agelens {

/// The file of a report that other runs read.
inline constexpr const char* kResultsFile = "results.json";

/// What `write_report` writes; nothing for an empty path.
std::vector<std::filesystem::path> report_files(const std::filesystem::path& folder);

/// Writes a page, a CSV of tracks and the stored results. Throws RunError.
void write_report(const std::filesystem::path& folder, std::span<const Result> results);

}  // namespace agelens
