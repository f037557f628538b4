#pragma once

#include "learn/data/faces.hpp"
#include "recipe/stored.hpp"

namespace agelens {

/// Whether `--recipe` names a trained network, to be refitted, and not a TOML recipe.
bool names_a_network(const std::string& recipe);

/// Refits an age network's last layer and intervals to a site's own faces.
class Refitter {
 public:
  struct Refit {
    std::string model_bytes;
    /// Mean errors of the network as it was, and of refits on the people whom they left out.
    float error_before;
    float error_after;
  };

  /// `model` is a shipped name or a path. Throws Error unless it can be refitted.
  static std::shared_ptr<const ModelFile> load(const std::string& model);

  /// Borrows the faces.
  Refitter(std::shared_ptr<const ModelFile> network, std::span<const LabelledFace> faces,
           const Watcher& watcher = {});

  /// Cross-validation decides how far the layer moves, if at all. Throws Error on too few faces.
  [[nodiscard]] Refit fit(std::span<const int> faces) const;

 private:
  /// A network's last layer: for each face, a row for itself and one for its mirror image.
  struct Seen {
    Matrix inputs;
    Matrix logits;
  };
  [[nodiscard]] Seen see(const std::string& prefix, const Watcher& watcher) const;

  std::shared_ptr<const ModelFile> base_;
  std::span<const LabelledFace> faces_;
  std::vector<Seen> networks_;
};

}  // namespace agelens
