#pragma once

#include <cstdint>
#include <vector>

#include "draw/canvas.hpp"
#include "record/record.hpp"

namespace agelens {

enum class Masking : uint8_t {
  kNone,
  kAll,
  kUnderLimit,  ///< Every face whose verdict is not `over`.
};

/// Opaque, padded covers for the chosen faces and for every doubtful box. A blur or a mosaic would
/// leave something to detect, or to undo.
std::vector<Decal> masks_of(const FrameRecord& record, Masking masking);

/// Covers all of any canvas.
Decal blank();

/// Covers whatever a canvas holds around its visible picture.
std::vector<Decal> blank_around(cv::Size picture);

}  // namespace agelens
