// x86 multiplies two pairs of 16-bit numbers and adds them in the time of one product of floats.
// Compilers do not find that here, so it is spelt out for each instruction set.

#include "recipe/features/bsif.hpp"

#include <cstring>
#include <opencv2/core.hpp>

#include "base/error.hpp"
#include "base/simd.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace agelens {
namespace {

constexpr int kFilters = BsifFilters::kFilters;
constexpr int kWidest = 16;  // Lanes. Rows are computed in whole vectors.

int32_t pair_of(int low, int high) {
  return high * 65536 + static_cast<uint16_t>(low);
}

struct Pass {
  const cv::Mat_<int32_t>& pixels;  ///< Each with its right neighbour.
  const std::vector<int>& offsets;  ///< Of each pair of weights.
  const int32_t* weights;
  cv::Mat_<uint8_t>& codes;
};

struct Portable {
  using Sums = int32_t __attribute__((vector_size(16)));
  using Codes = uint8_t __attribute__((vector_size(4)));
  static void add(Sums& sums, const Sums& pixels, int32_t weights) {
    sums += (pixels & 0xFFFF) * static_cast<int16_t>(weights) + (pixels >> 16) * (weights >> 16);
  }
};

template <class Set>
[[gnu::always_inline]] inline void code_rows(const Pass& pass) {
  using Sums = typename Set::Sums;
  for (int y = 0; y < pass.codes.rows; ++y) {
    for (int x = 0; x < pass.codes.cols; x += sizeof(Sums) / sizeof(int32_t)) {
      Sums sums[kFilters] = {};
      const int32_t* corner = pass.pixels[y] + x;
      const int32_t* weights = pass.weights;
      for (const int offset : pass.offsets) {
        Sums pixels;
        std::memcpy(&pixels, corner + offset, sizeof pixels);
#pragma GCC unroll 8
        for (Sums& sum : sums) Set::add(sum, pixels, *weights++);
      }
      Sums bits = {};
#pragma GCC unroll 8
      for (int i = 0; i < kFilters; ++i) bits |= (sums[i] > 0) & (1 << i);
      const auto codes = __builtin_convertvector(bits, typename Set::Codes);
      std::memcpy(pass.codes[y] + x, &codes, sizeof codes);
    }
  }
}

#ifdef __x86_64__
struct Avx2 {
  using Sums = int32_t __attribute__((vector_size(32)));
  using Codes = uint8_t __attribute__((vector_size(8)));
  [[gnu::target("avx2")]] static void add(Sums& sums, const Sums& pixels, int32_t weights) {
    sums += Sums(_mm256_madd_epi16(__m256i(pixels), _mm256_set1_epi32(weights)));
  }
  [[gnu::target("avx2"), gnu::flatten]] static void run(const Pass& pass) { code_rows<Avx2>(pass); }
};

struct Avx512 {
  using Sums = int32_t __attribute__((vector_size(64)));
  using Codes = uint8_t __attribute__((vector_size(16)));
  [[gnu::target("avx512bw")]] static void add(Sums& sums, const Sums& pixels, int32_t weights) {
    sums += Sums(_mm512_madd_epi16(__m512i(pixels), _mm512_set1_epi32(weights)));
  }
  [[gnu::target("avx512bw"), gnu::flatten]] static void run(const Pass& pass) {
    code_rows<Avx512>(pass);
  }
};
#endif

void run(const Pass& pass) {
#ifdef __x86_64__
  if (cv::checkHardwareSupport(CV_CPU_AVX512_SKX)) return Avx512::run(pass);
  if (cv::checkHardwareSupport(CV_CPU_AVX2)) return Avx2::run(pass);
#endif
  code_rows<Portable>(pass);
}

AGELENS_VECTORISED void pair_up(const uint8_t* __restrict grey, size_t count,
                                int32_t* __restrict pairs) {
  for (size_t i = 0; i < count; ++i) pairs[i] = pair_of(grey[i], grey[i + 1]);
}

}  // namespace

BsifFilters::BsifFilters(const Matrix& filters) : side_(cvRound(std::sqrt(filters.cols))) {
  CV_Assert(filters.rows == kFilters && side_ * side_ == filters.cols && side_ % 2 == 1);
  for (const float weight : filters) {
    if (!(std::abs(weight) <= kMaxWeight) || weight != std::round(weight)) {
      throw Error("its BSIF weights are not small whole numbers");
    }
  }
  for (int y = 0; y < side_; ++y) {
    for (int x = 0; x < side_; x += 2) {
      for (int i = 0; i < kFilters; ++i) {
        const float* weights = filters[i] + y * side_ + x;
        pairs_.push_back(pair_of(cvRound(weights[0]), x + 1 < side_ ? cvRound(weights[1]) : 0));
      }
    }
  }
}

cv::Mat BsifFilters::codes(const cv::Mat& grey) const {
  const int reach = side_ / 2;
  cv::Mat padded;
  cv::copyMakeBorder(grey, padded, reach, reach, reach, reach + kWidest,
                     cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
  cv::Mat_<int32_t> pixels(padded.size());
  pair_up(padded.data, padded.total() - 1, pixels[0]);  // The last pixel is never read.
  std::vector<int> offsets;
  for (int y = 0; y < side_; ++y) {
    for (int x = 0; x < side_; x += 2) offsets.push_back(y * pixels.cols + x);
  }
  cv::Mat_<uint8_t> codes(grey.rows, static_cast<int>(cv::alignSize(grey.cols, kWidest)));
  run({pixels, offsets, pairs_.data(), codes});
  return codes.colRange(0, grey.cols);
}

}  // namespace agelens
