#pragma once

#include "learn/data/faces.hpp"
#include "recipe/shape_model.hpp"

namespace agelens {

/// Learns from faces whose points were given, each mirrored, blurred and misplaced as a detector
/// would misplace it.
ShapeModel fit_shape_model(std::span<const LabelledFace> faces);

}  // namespace agelens
