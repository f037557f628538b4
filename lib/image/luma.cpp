#include "image/luma.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/simd.hpp"

namespace agelens {
namespace {

template <int kStep>
[[gnu::always_inline]] inline void add_bytes(const uint8_t* __restrict row, ptrdiff_t count,
                                             uint16_t* __restrict sums) {
  for (ptrdiff_t x = 0; x < count; ++x) sums[x] += row[x * kStep];
}

template <int kStep>
[[gnu::always_inline]] inline void add_rgb(const uint8_t* __restrict row, ptrdiff_t count,
                                           const std::array<int, 3>& rgb,
                                           uint16_t* __restrict sums) {
  // Weighing every byte of a pixel, padding by zero, gives one loop for all orders. BT.601.
  std::array<uint16_t, kStep> weights{};
  weights[rgb[0]] = 77;
  weights[rgb[1]] = 150;
  weights[rgb[2]] = 29;
  for (ptrdiff_t x = 0; x < count; ++x) {
    uint16_t sum = 128;
    for (int i = 0; i < kStep; ++i) sum += weights[i] * row[x * kStep + i];
    sums[x] += sum >> 8;
  }
}

AGELENS_VECTORISED void add_row(const Luma& frame, const uint8_t* __restrict row, ptrdiff_t count,
                                uint16_t* __restrict sums) {
  switch (frame.coding) {
    case Luma::Coding::kByte:
      return frame.step == 1 ? add_bytes<1>(row, count, sums) : add_bytes<2>(row, count, sums);
    case Luma::Coding::kRgb:
      return frame.step == 3 ? add_rgb<3>(row, count, frame.rgb, sums)
                             : add_rgb<4>(row, count, frame.rgb, sums);
    case Luma::Coding::kWord:
      const int shift = frame.shift;
      for (ptrdiff_t x = 0; x < count; ++x) {
        uint16_t word = 0;
        std::memcpy(&word, row + 2 * x, sizeof word);
        sums[x] += std::min(word >> shift, 255);
      }
  }
}

/// Maps a cell's sum to full-range grey.
struct Levels {
  float gain;
  float offset;
};

[[gnu::always_inline]] inline void average_cells(const uint16_t* __restrict sums, ptrdiff_t factor,
                                                 ptrdiff_t count, Levels levels,
                                                 uint8_t* __restrict out) {
  for (ptrdiff_t x = 0; x < count; ++x) {
    int sum = 0;
    for (ptrdiff_t i = 0; i < factor; ++i) sum += sums[x * factor + i];
    const int grey = static_cast<int>(static_cast<float>(sum) * levels.gain + levels.offset);
    out[x] = static_cast<uint8_t>(std::clamp(grey, 0, 255));
  }
}

AGELENS_VECTORISED void average_row(const uint16_t* sums, int factor, int count, Levels levels,
                                    uint8_t* out) {
  // The compiler vectorises only a factor that it knows.
  switch (factor) {
    case 1:
      return average_cells(sums, 1, count, levels, out);
    case 2:
      return average_cells(sums, 2, count, levels, out);
    case 3:
      return average_cells(sums, 3, count, levels, out);
    case 4:
      return average_cells(sums, 4, count, levels, out);
    case 6:
      return average_cells(sums, 6, count, levels, out);
    case 8:
      return average_cells(sums, 8, count, levels, out);
    default:
      return average_cells(sums, factor, count, levels, out);
  }
}

/// Those of `count` cells, starting at `origin`, that lie wholly within `length` pixels.
cv::Range cells_inside(int origin, int factor, int count, int length) {
  const int first = std::min(origin >= 0 ? 0 : (factor - 1 - origin) / factor, count);
  return {first, std::clamp((length - origin) / factor, first, count)};
}

}  // namespace

void shrink(const Luma& frame, cv::Point origin, int factor, cv::Mat& out, int max_rows) {
  const cv::Range columns = cells_inside(origin.x, factor, out.cols, frame.width);
  const cv::Range rows = cells_inside(origin.y, factor, out.rows, frame.height);
  const int taken = std::min(factor, max_rows);
  const float stretch = frame.limited_range ? 255.0F / 219.0F : 1.0F;
  const Levels levels{stretch / static_cast<float>(factor * taken),
                      0.5F - (frame.limited_range ? 16 * stretch : 0)};
  const ptrdiff_t left = origin.x + columns.start * factor;
  const ptrdiff_t span = static_cast<ptrdiff_t>(columns.size()) * factor;

  thread_local std::vector<uint16_t> sums;
  for (int y = 0; y < out.rows; ++y) {
    uint8_t* line = out.ptr(y);
    const bool inside = y >= rows.start && y < rows.end && span > 0;
    if (!inside || columns.size() < out.cols) std::memset(line, kOutside, out.cols);
    if (!inside) continue;
    sums.assign(span, 0);
    for (int i = 0; i < taken; ++i) {
      const int row = origin.y + y * factor + (2 * i + 1) * factor / (2 * taken);
      add_row(frame, frame.data + row * frame.stride + left * frame.step, span, sums.data());
    }
    average_row(sums.data(), factor, columns.size(), levels, line + columns.start);
  }
}

}  // namespace agelens
