#include "image/luma.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "base/simd.hpp"

namespace agelens {
namespace {

#define AGELENS_INLINE __attribute__((always_inline))

/// The rows of the frame that one row of cells is averaged from.
struct Rows {
  std::array<const uint8_t*, kRowsACell> starts;
  int count;
};

constexpr ptrdiff_t kCacheLine = 64;
constexpr ptrdiff_t kBytesAhead = 4096;

AGELENS_INLINE inline void prefetch(const Rows& rows, ptrdiff_t bytes) {
  for (int i = 0; i < rows.count; ++i) {
    for (ptrdiff_t x = 0; x < bytes; x += kCacheLine) __builtin_prefetch(rows.starts[i] + x);
    __builtin_prefetch(rows.starts[i] + bytes - 1);
  }
}

/// Calls `work(start, length)` over `count` items. Lengths are constants, so that its loops become
/// whole vectors; the last run overlaps the one before it rather than end in a scalar tail.
template <ptrdiff_t kRun, class Work>
AGELENS_INLINE inline void in_runs(ptrdiff_t count, Work work) {
  if constexpr (kRun > 1) {
    if (count < kRun) return in_runs < kRun == 16 ? 1 : 16 > (count, work);
  }
  for (ptrdiff_t start = 0; start < count; start += kRun) {
    work(std::min(start, count - kRun), std::integral_constant<ptrdiff_t, kRun>());
  }
}

template <int kStep, int kRows = kRowsACell, class Read>
AGELENS_INLINE inline void sum_columns(const Rows& rows, ptrdiff_t count, uint16_t* sums,
                                       Read read) {
  // Unless it knows the number of rows, GCC adds the last of them pixel by pixel.
  if constexpr (kRows > 1) {
    if (rows.count < kRows) return sum_columns<kStep, kRows - 1>(rows, count, sums, read);
  }
  const auto starts = rows.starts;
  in_runs<64>(count, [&](ptrdiff_t start, auto length) AGELENS_INLINE {
#pragma omp simd
    for (ptrdiff_t x = start; x < start + length; ++x) {
      uint16_t sum = 0;
      for (int i = 0; i < kRows; ++i) sum += read(starts[i] + x * kStep);
      sums[x] = sum;
    }
  });
}

template <int kStep>
AGELENS_INLINE inline void sum_rgb(const Rows& rows, ptrdiff_t count, const std::array<int, 3>& rgb,
                                   uint16_t* sums) {
  // Weighing every byte of a pixel, padding by zero, gives one loop for all orders. BT.601.
  std::array<uint16_t, kStep> weights{};
  weights[rgb[0]] = 77;
  weights[rgb[1]] = 150;
  weights[rgb[2]] = 29;
  sum_columns<kStep>(rows, count, sums, [weights](const uint8_t* pixel) AGELENS_INLINE {
    uint16_t sum = 128;
    for (int i = 0; i < kStep; ++i) sum += weights[i] * pixel[i];
    return static_cast<uint16_t>(sum >> 8);
  });
}

AGELENS_VECTORISED void sum_rows(const Luma& frame, const Rows& rows, ptrdiff_t count,
                                 uint16_t* sums) {
  const auto byte = [](const uint8_t* pixel) AGELENS_INLINE { return *pixel; };
  const auto word = [shift = frame.shift](const uint8_t* pixel) AGELENS_INLINE {
    uint16_t value = 0;
    std::memcpy(&value, pixel, sizeof value);
    return std::min<uint16_t>(value >> shift, 255);
  };
  switch (frame.coding) {
    case Luma::Coding::kByte:
      return frame.step == 1 ? sum_columns<1>(rows, count, sums, byte)
                             : sum_columns<2>(rows, count, sums, byte);
    case Luma::Coding::kWord:
      return sum_columns<2>(rows, count, sums, word);
    case Luma::Coding::kRgb:
      return frame.step == 3 ? sum_rgb<3>(rows, count, frame.rgb, sums)
                             : sum_rgb<4>(rows, count, frame.rgb, sums);
  }
}

/// Maps a cell's sum to full-range grey.
struct Levels {
  float gain;
  float offset;

  AGELENS_INLINE uint8_t operator()(int sum) const {
    return std::clamp(static_cast<int>(static_cast<float>(sum) * gain + offset), 0, 255);
  }
};

/// `sum_of(cell)` adds up the columns of one cell.
template <class Sum>
AGELENS_INLINE inline void average_cells(ptrdiff_t count, Levels levels, uint8_t* out, Sum sum_of) {
  in_runs<32>(count, [&](ptrdiff_t start, auto length) AGELENS_INLINE {
    std::array<decltype(sum_of(0)), length> totals;
    for (ptrdiff_t x = 0; x < length; ++x) totals[x] = sum_of(start + x);
    for (ptrdiff_t x = 0; x < length; ++x) out[start + x] = levels(totals[x]);
  });
}

template <int kFactor>
AGELENS_INLINE inline void average_cells(const uint16_t* sums, ptrdiff_t count, Levels levels,
                                         uint8_t* out) {
  average_cells(count, levels, out, [&](ptrdiff_t cell) AGELENS_INLINE {
    uint16_t sum = 0;
    for (int i = 0; i < kFactor; ++i) sum += sums[cell * kFactor + i];
    return sum;
  });
}

AGELENS_VECTORISED void average_row(const uint16_t* sums, int factor, int count, Levels levels,
                                    uint8_t* out) {
  // The compiler vectorises only a factor that it knows.
  switch (factor) {
    case 1:
      return average_cells<1>(sums, count, levels, out);
    case 2:
      return average_cells<2>(sums, count, levels, out);
    case 3:
      return average_cells<3>(sums, count, levels, out);
    case 4:
      return average_cells<4>(sums, count, levels, out);
    case 5:
      return average_cells<5>(sums, count, levels, out);
    case 6:
      return average_cells<6>(sums, count, levels, out);
    case 7:
      return average_cells<7>(sums, count, levels, out);
    case 8:
      return average_cells<8>(sums, count, levels, out);
    default:
      return average_cells(count, levels, out, [&](ptrdiff_t cell) AGELENS_INLINE {
        return std::accumulate(sums + cell * factor, sums + (cell + 1) * factor, 0);
      });
  }
}

/// Those of `count` cells, starting at `origin`, that lie wholly within `length` pixels.
cv::Range cells_inside(int origin, int factor, int count, int length) {
  const int first = std::min(origin >= 0 ? 0 : (factor - 1 - origin) / factor, count);
  return {first, std::clamp((length - origin) / factor, first, count)};
}

}  // namespace

void shrink(const Luma& frame, cv::Point origin, int factor, cv::Mat& out) {
  const cv::Range columns = cells_inside(origin.x, factor, out.cols, frame.width);
  const cv::Range rows = cells_inside(origin.y, factor, out.rows, frame.height);
  const int taken = std::min(factor, kRowsACell);
  const float stretch = frame.limited_range ? 255.0F / 219.0F : 1.0F;
  const Levels levels{stretch / static_cast<float>(factor * taken),
                      0.5F - (frame.limited_range ? 16 * stretch : 0)};
  const ptrdiff_t left = origin.x + columns.start * factor;
  const ptrdiff_t span = static_cast<ptrdiff_t>(columns.size()) * factor;

  const auto rows_of = [&](int y) {
    Rows lines{.count = taken};
    for (int i = 0; i < taken; ++i) {
      const int row = origin.y + y * factor + (2 * i + 1) * factor / (2 * taken);
      lines.starts[i] = frame.data + row * frame.stride + left * frame.step;
    }
    return lines;
  };
  // The frame is seldom in the cache, and the CPU does not foresee the jump from row to row.
  const ptrdiff_t bytes = span * frame.step;
  const int lead = 1 + static_cast<int>(kBytesAhead / (taken * (bytes + kCacheLine)));
  int fetched = rows.start;

  thread_local std::vector<uint16_t> sums;
  if (std::ssize(sums) < span) sums.resize(span);
  for (int y = 0; y < out.rows; ++y) {
    uint8_t* line = out.ptr(y);
    const bool inside = y >= rows.start && y < rows.end && span > 0;
    if (!inside || columns.size() < out.cols) std::memset(line, kOutside, out.cols);
    if (!inside) continue;
    for (; fetched < std::min(y + lead + 1, rows.end); ++fetched) prefetch(rows_of(fetched), bytes);
    sum_rows(frame, rows_of(y), span, sums.data());
    average_row(sums.data(), factor, columns.size(), levels, line + columns.start);
  }
}

}  // namespace agelens
