#include "draw/canvas.hpp"

#include <cstring>

namespace agelens {
namespace {

/// The colour's value in each channel, in 8 bits.
std::array<uint8_t, 4> levels_of(Colour colour, const Canvas& canvas) {
  const auto bright = [&](double level) {
    return cv::saturate_cast<uint8_t>(canvas.limited_range ? 16 + level * 219 / 255 : level);
  };
  if (canvas.rgb) return {bright(colour.red), bright(colour.green), bright(colour.blue), 255};
  const double luma = canvas.red_weight * colour.red + canvas.blue_weight * colour.blue +
                      (1 - canvas.red_weight - canvas.blue_weight) * colour.green;
  const auto chroma = [&](double level, double weight) {
    const double gain = canvas.limited_range ? 224.0 / 255 : 1;
    return cv::saturate_cast<uint8_t>(128 + gain * (level - luma) / (2 * (1 - weight)));
  };
  return {bright(luma), chroma(colour.blue, canvas.blue_weight),
          chroma(colour.red, canvas.red_weight), 255};
}

/// `area` is the part of the decal that lies on the canvas, and `corner` the whole decal's.
template <class Sample>
void paint_channel(const Canvas::Channel channel, const cv::Rect& area, uint8_t level,
                   const cv::Mat& opacity, cv::Point corner) {
  const int value = level << (channel.depth - 8);
  const auto [across, down] = channel.halvings;
  const int first = area.x >> across;
  const int last = (area.br().x - 1) >> across;
  for (int y = area.y >> down; y <= (area.br().y - 1) >> down; ++y) {
    uint8_t* row = channel.data + y * channel.stride;
    if (opacity.empty() && channel.step == 1) {
      std::memset(row + first, value, last - first + 1);
      continue;
    }
    const uint8_t* alphas =
        opacity.empty() ? nullptr : opacity.ptr(std::max(y << down, area.y) - corner.y);
    for (int x = first; x <= last; ++x) {
      const int alpha = alphas == nullptr ? 255 : alphas[std::max(x << across, area.x) - corner.x];
      if (alpha == 0) continue;
      auto sample = static_cast<Sample>(value << channel.shift);
      if (alpha < 255) {
        std::memcpy(&sample, row + x * channel.step, sizeof sample);
        const int old = sample >> channel.shift;
        sample = static_cast<Sample>((old + (value - old) * alpha / 255) << channel.shift);
      }
      std::memcpy(row + x * channel.step, &sample, sizeof sample);
    }
  }
}

}  // namespace

void paint(const Canvas& canvas, const Decal& decal) {
  const cv::Rect placed = decal.area + canvas.origin;
  const cv::Rect area = placed & cv::Rect({}, canvas.size);
  if (area.empty()) return;
  const std::array<uint8_t, 4> levels = levels_of(decal.colour, canvas);
  for (size_t i = 0; i < canvas.channels.size(); ++i) {
    const Canvas::Channel& channel = canvas.channels[i];
    const auto painter = channel.depth > 8 ? paint_channel<uint16_t> : paint_channel<uint8_t>;
    painter(channel, area, levels.at(i), decal.opacity, placed.tl());
  }
}

}  // namespace agelens
