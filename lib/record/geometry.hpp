#pragma once

#include "record/record.hpp"

namespace agelens {

/// A box as it is published: in whole pixels, inside the frame and not empty.
cv::Rect whole_pixels(const cv::Rect2f& box, cv::Size frame);

/// Whether a position or size differs by more than `slack` pixels.
bool differs(const cv::Rect2f& a, const cv::Rect2f& b, float slack);

/// Makes the record describe the same picture stretched to `size`.
void rescale(FrameRecord& record, cv::Size size);

/// Gives a face another box. Landmarks that the new box holds are still right, and stay; otherwise
/// they move with the box.
void move_box(Face& face, const cv::Rect2f& box);

}  // namespace agelens
