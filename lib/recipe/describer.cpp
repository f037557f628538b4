#include "recipe/describer.hpp"

#include "recipe/shape_model.hpp"

namespace agelens {
namespace {

constexpr std::array kExtractors = {
    std::pair{"lbp", &lbp_extractor},         std::pair{"bsif", &bsif_extractor},
    std::pair{"gabor", &wrinkle_extractor},   std::pair{"bif", &bif_extractor},
    std::pair{"pixels", &pixel_extractor},    std::pair{"shape", &shape_extractor},
    std::pair{"texture", &texture_extractor},
};

}  // namespace

Describer::Describer(const Settings& recipe, Parts& parts) : region_(recipe.table("region")) {
  const auto shape_model = [&] {
    if (!shape_model_) {
      const Stored stored = parts.get("shape", recipe.text("shape-model", "default"));
      shape_model_ = std::make_shared<ShapeModel>(ShapeModel::from(stored));
    }
    return shape_model_;
  };
  if (region_.needs_shape()) shape_model();
  int size = 0;
  for (const Settings& settings : recipe.tables("features")) {
    const auto make = settings.kind_among(kExtractors);
    extractors_.push_back(make({settings, region_.size(), parts, shape_model}));
    blocks_.emplace_back(size, size + extractors_.back().size);
    size = blocks_.back().end;
    if (size > kMaxSize) {
      recipe.refuse("features", "give more than " + std::to_string(kMaxSize) + " values");
    }
  }
}

void Describer::complete(FaceView& face) const {
  if (shape_model_ && !face.shape) face.shape = shape_model_->fit(face.frame, face.landmarks);
}

void Describer::describe(FaceView face, float* out) const {
  complete(face);
  const Patch patch = region_.cut(face);
  for (size_t i = 0; i < extractors_.size(); ++i) {
    extractors_[i].run(face, patch, out + blocks_[i].start);
  }
  // Landmarks that coincide have no scale.
  for (int i = 0; i < size(); ++i) out[i] = std::isfinite(out[i]) ? out[i] : 0;
}

}  // namespace agelens
