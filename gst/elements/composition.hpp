#pragma once

#include <vector>

#include "host/frame.hpp"

namespace agelens {

/// Leaves the pixels alone, and attaches the decals as an overlay composition for the sink to
/// draw.
void attach_composition(const Frame& frame, const std::vector<Decal>& decals);

}  // namespace agelens
