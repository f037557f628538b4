#pragma once

#include <filesystem>
#include <string>
#include <vector>

// What the command line asks of each command. The commands return their exit status, and throw
// UsageError or another Error.

namespace agelens {

/// What `estimate` and `annotate` share.
struct AnalysisOptions {
  std::vector<std::string> inputs;
  std::string model = "default";
  std::string detector = "default";
  double threshold = 0.6;
  double age_limit = 0;   ///< Years; 0 is none.
  unsigned min_size = 0;  ///< Pixels; 0 is the default for stills or video.
  unsigned jobs = 0;      ///< 0 follows the cores.
};

struct EstimateOptions : AnalysisOptions {
  bool json = false;
};

struct AnnotateOptions : AnalysisOptions {
  std::filesystem::path copy;  ///< Empty paths are not written.
  std::filesystem::path frames;
  std::filesystem::path events;
  std::filesystem::path report;
  std::string mask = "none";  ///< As `ageoverlay` names it.
  std::filesystem::path reviewed;
  std::vector<std::string> keep;
  std::vector<std::string> hide;
  bool every_frame = false;
  bool thumbnails = false;
  bool no_audio = false;
  bool resume = false;

  [[nodiscard]] bool masks() const { return mask != "none"; }
};

struct MergeOptions {
  std::vector<std::string> runs;
  std::filesystem::path report;
  bool thumbnails = false;
};

int estimate(const EstimateOptions& options);
int annotate(const AnnotateOptions& options);
int merge_reports(const MergeOptions& options);

}  // namespace agelens
