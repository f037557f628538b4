#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "record/events.hpp"

namespace agelens {

struct TrackResult {
  Event end;
  std::string thumbnail;  ///< A JPEG in base64, if one was asked for.
};

/// What one input came to.
struct Result {
  std::string source;
  std::string stamp;     ///< Of the file when it was read.
  std::string settings;  ///< All that decides its tracks and their ages, in words.
  double age_limit = 0;
  int64_t frames = 0;
  double seconds = 0;
  std::string fault;                ///< Why it was not read to its end; empty if it was.
  std::vector<TrackResult> tracks;  ///< By id.
};

/// The stored form, which has a version.
std::string results_json(std::span<const Result> results);

/// Throws Error naming the file and the cause.
std::vector<Result> read_results(const std::filesystem::path& path);

/// Text as it reads after being stored: bytes that are not UTF-8 become U+FFFD.
std::string as_stored(const std::string& text);

}  // namespace agelens
