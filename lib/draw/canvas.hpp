#pragma once

#include <array>
#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <vector>

namespace agelens {

struct Colour {
  uint8_t red = 0;
  uint8_t green = 0;
  uint8_t blue = 0;
};

/// A rectangle of one colour. All that is drawn is made of these.
struct Decal {
  cv::Rect area;
  Colour colour;
  cv::Mat opacity;  ///< 8-bit, of the area's size. Empty is opaque.
};

/// A borrowed, writable view of a frame, in whatever layout it has.
struct Canvas {
  /// Y, U, V or R, G, B, and then alpha. Grey has only Y.
  struct Channel {
    uint8_t* data = nullptr;
    ptrdiff_t stride = 0;  ///< Bytes from row to row.
    int step = 1;          ///< Bytes from sample to sample.
    cv::Point halvings;    ///< How often its width and height are halved.
    int depth = 8;         ///< Bits. More than 8 lie in a little-endian word,
    int shift = 0;         ///< above this many unused bits.
  };

  std::vector<Channel> channels;
  cv::Size size;
  cv::Point origin;  ///< Of the visible picture, from which decals are measured.
  bool rgb = false;
  bool limited_range = false;
  double red_weight = 0.299;  ///< In luma.
  double blue_weight = 0.114;
};

/// Paints what lies on the canvas. A colour sample that the decal only touches is painted too.
void paint(const Canvas& canvas, const Decal& decal);

}  // namespace agelens
