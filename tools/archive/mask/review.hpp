#pragma once

#include <map>
#include <string>

#include "archive/mask/mask_plan.hpp"
#include "archive/media/recording.hpp"
#include "archive/report/results.hpp"
#include "archive/settings.hpp"

namespace agelens {

/// The tracks that someone chose to keep or hide after reading a report. An id means a person only
/// in the run that gave it, so nothing is unmasked unless this run repeats that one.
class Review {
 public:
  /// Throws UsageError if a listed track is not in the report, or if that was made from another
  /// file or with other `settings`.
  Review(const AnnotateOptions& options, const std::vector<Recording>& recordings,
         const std::string& settings);

  [[nodiscard]] MaskRules rules_for(const std::string& source) const;

  /// Throws Error unless the listed tracks came out as they did in the report.
  void confirm(const Result& result) const;

 private:
  struct Choices {
    MaskRules rules;
    std::map<TrackId, std::string> reviewed;  ///< Each track's `end` event.
  };
  void choose(const Result& reviewed, std::string ids, bool keep);

  bool mask_all_;
  std::map<std::string, Choices> sources_;
};

}  // namespace agelens
