#pragma once

#include <functional>

#include "archive/files/output.hpp"
#include "archive/mask/review.hpp"
#include "archive/media/recording.hpp"
#include "archive/report/results.hpp"
#include "archive/settings.hpp"

namespace agelens {

/// All that `annotate` does with one input.
struct Job {
  const Recording& recording;
  const AnnotateOptions& options;
  const std::string& settings;
  const Review& review;
  int decoder_threads;
  Output* frames;  ///< Either may be null.
  Output* events;
  std::function<void(double)> progress;  ///< Is told what share is done.
};

/// A fault of the input goes into the result, with the tracks up to there. Throws RunError.
Result run_job(const Job& job);

}  // namespace agelens
