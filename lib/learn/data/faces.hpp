#pragma once

#include <span>

#include "learn/data/labels.hpp"
#include "learn/watcher.hpp"
#include "recipe/face_view.hpp"

namespace agelens {

struct LabelledFace {
  Label label;
  cv::Mat photo;
  Detection found;
  std::optional<Shape> shape;  ///< If its points were given.

  [[nodiscard]] FaceView view() const { return {Luma::of(photo), found.landmarks, shape}; }
  /// With only the face and its surroundings left of the photo, and no more detail than any recipe
  /// reads: about 40 kB.
  [[nodiscard]] LabelledFace trimmed() const;
};

/// Where in a photo its face is.
struct FaceSource {
  enum class Kind : uint8_t {
    kDetector,  ///< The large, central face that `detector` finds.
    kPoints,    ///< FG-NET's points: NAME.pts beside the photo or in ../points.
    kCropped,   ///< The whole photo is the face.
  };
  Kind kind = Kind::kDetector;
  std::string detector = "default";
};

/// Calls `use` with the index and face of each row that has one, from several threads. Adds the
/// others to `labels.skipped`.
void for_each_face(Labels& labels, const FaceSource& source, const Watcher& watcher,
                   const std::function<void(int row, const LabelledFace& face)>& use);

/// The faces, trimmed, in the rows' order.
std::vector<LabelledFace> load_faces(Labels& labels, const FaceSource& source = {},
                                     const Watcher& watcher = {});

}  // namespace agelens
