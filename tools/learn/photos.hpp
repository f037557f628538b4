#pragma once

#include "learn/data/faces.hpp"
#include "learning_commands.hpp"

namespace agelens {

/// Shows each stage as a progress bar, until the last copy is gone.
Watcher progress_watcher();

FaceSource face_source(const PhotoOptions& options);

/// Lists on stderr what was skipped, and why. Returns kInputFailed if a row or photo was faulty.
int report_skipped(const Labels& labels);

/// The faces of the labelled photos. Reports what was skipped, and raises `status` to match.
std::vector<LabelledFace> load_photos(const PhotoOptions& options, Needed needed, int& status,
                                      size_t* skipped = nullptr);

}  // namespace agelens
