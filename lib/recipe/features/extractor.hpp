#pragma once

#include <functional>
#include <memory>

#include "recipe/face_view.hpp"
#include "recipe/settings.hpp"
#include "recipe/stored.hpp"

namespace agelens {

struct ShapeModel;

/// Turns a face into a fixed number of values.
struct Extractor {
  int size = 0;
  /// Writes `size` values. Must be thread-safe.
  std::function<void(const FaceView& face, const Patch& region, float* out)> run;
};

/// What an extractor is made from.
struct ExtractorSetup {
  Settings settings;  ///< Its [[features]] table.
  cv::Size region;
  Parts& parts;
  /// The recipe's shape model. Once it has been asked for, every face comes with its shape.
  std::function<std::shared_ptr<const ShapeModel>()> shape_model;
};

// Each is named in kExtractors, in recipe/describer.cpp. They throw Error.

Extractor lbp_extractor(const ExtractorSetup& setup);
Extractor bsif_extractor(const ExtractorSetup& setup);
Extractor wrinkle_extractor(const ExtractorSetup& setup);
Extractor bif_extractor(const ExtractorSetup& setup);
Extractor pixel_extractor(const ExtractorSetup& setup);
Extractor shape_extractor(const ExtractorSetup& setup);
Extractor texture_extractor(const ExtractorSetup& setup);

}  // namespace agelens
