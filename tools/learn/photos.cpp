#include "photos.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "agelens/commands.hpp"
#include "common/progress.hpp"
#include "common/table.hpp"

namespace agelens {

Watcher progress_watcher() {
  const auto bar = std::make_shared<std::optional<Progress>>();
  return {[bar](const std::string& stage, size_t steps) {
            bar->emplace(stage, static_cast<double>(steps));
          },
          [bar] {
            if (*bar) (*bar)->advance();
          }};
}

FaceSource face_source(const PhotoOptions& options) {
  if (options.points) return {FaceSource::Kind::kPoints};
  if (options.cropped) return {FaceSource::Kind::kCropped};
  return {FaceSource::Kind::kDetector, options.detector};
}

int report_skipped(const Labels& labels) {
  for (const Skipped& skipped : labels.skipped) {
    fmt::print(stderr, "skipped {}\n", printable(skipped.why));
  }
  return std::ranges::any_of(labels.skipped, &Skipped::faulty) ? kInputFailed : kDone;
}

std::vector<LabelledFace> load_photos(const PhotoOptions& options, Needed needed, int& status,
                                      size_t* skipped) {
  Labels labels = read_labels(options.labels, needed);
  std::vector<LabelledFace> faces = load_faces(labels, face_source(options), progress_watcher());
  status = std::max(status, report_skipped(labels));
  if (skipped != nullptr) *skipped += labels.skipped.size();
  return faces;
}

}  // namespace agelens
