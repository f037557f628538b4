#pragma once

#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "record/record.hpp"

namespace agelens::fuzz {

using Seeds = std::vector<std::string>;

struct Target {
  /// May refuse its input by throwing Error. Any other exception is a finding.
  void (*run)(std::string_view input);
  Seeds (*seeds)();
  /// Unless null, changes an input in a way that its format allows; empty if it cannot.
  std::string (*mutate)(std::string_view input, uint32_t seed) = nullptr;
};

extern const Target kNetwork, kRecipeModel, kFocus, kGallery;    // models.cpp
extern const Target kRecipe, kZones, kLabels, kRecords, kPhoto;  // files.cpp
extern const Target kContainer, kResults, kConfig;               // commands.cpp
extern const Target kMetas;                                      // metas.cpp

/// Ends the process, as a finding, unless `holds`.
void require(bool holds, const char* promise);
/// Requires what docs/records.md promises of the record's line.
void require_sound(const FrameRecord& record);

/// A file with these bytes, until the next call.
std::string as_file(std::string_view bytes);

}  // namespace agelens::fuzz
