// The extractors that pool Gabor responses: wrinkles, and bio-inspired features (BIF).

#include <algorithm>
#include <numbers>
#include <opencv2/core.hpp>

#include "base/simd.hpp"
#include "recipe/features/extractor.hpp"
#include "recipe/features/filter_bank.hpp"

namespace agelens {
namespace {

constexpr float kHalfTurn = std::numbers::pi_v<float>;

/// In eye distances from the point between the eyes: the forehead, the corner of and skin under
/// each eye, and the fold beside each nostril.
const std::array<cv::Rect2f, 5> kWrinkleAreas = {{{-0.6F, -0.75F, 1.2F, 0.45F},
                                                  {-0.95F, 0.05F, 0.65F, 0.35F},
                                                  {0.3F, 0.05F, 0.65F, 0.35F},
                                                  {-0.8F, 0.5F, 0.5F, 0.6F},
                                                  {0.3F, 0.5F, 0.5F, 0.6F}}};

/// The part of `area` that the patch shows, and never less than a pixel.
cv::Rect in_patch(const cv::Rect2f& area, const Patch& patch) {
  const cv::Point2f middle = (patch.landmarks[0] + patch.landmarks[1]) / 2;
  const float mouth = (patch.landmarks[3].y + patch.landmarks[4].y) / 2 - middle.y;
  const cv::Point2f unit(patch.landmarks[1].x - patch.landmarks[0].x, mouth / 1.05F);
  const auto span = [](float from, float length, int limit) {
    // fmin and fmax turn NaN into the bound.
    const int start = cvRound(std::fmin(std::fmax(from, 0), limit - 1));
    return cv::Range(start, cvRound(std::fmin(std::fmax(from + length, start + 1), limit)));
  };
  const cv::Range x = span(middle.x + area.x * unit.x, area.width * unit.x, patch.grey.cols);
  const cv::Range y = span(middle.y + area.y * unit.y, area.height * unit.y, patch.grey.rows);
  return {x.start, y.start, x.size(), y.size()};
}

/// The mean and the deviation of the responses' size.
AGELENS_VECTORISED cv::Vec2f spread(const Matrix& responses, cv::Rect area) {
  constexpr int kLanes = 16;
  float sum = 0;
  float squares = 0;
  for (int left = area.x; left < area.br().x; left += kLanes) {
    const int count = std::min(kLanes, area.br().x - left);
    std::array<float, kLanes> sums{};
    std::array<float, kLanes> squared{};
    for (int y = area.y; y < area.br().y; ++y) {
      const float* row = responses[y] + left;
      for (int x = 0; x < count; ++x) {
        sums[x] += std::abs(row[x]);
        squared[x] += row[x] * row[x];
      }
    }
    for (int x = 0; x < count; ++x) {
      sum += sums[x];
      squares += squared[x];
    }
  }
  const float mean = sum / static_cast<float>(area.area());
  return {mean, std::sqrt(std::max(0.0F, squares / static_cast<float>(area.area()) - mean * mean))};
}

Bordered normalised(const cv::Mat& grey, int reach) {
  cv::Mat copy = grey.clone();
  normalise(copy);
  return {copy, reach};
}

/// One of Guo's bands: two filter sizes in four directions, and the squares that it is pooled in.
struct Band {
  FilterBank filters;
  std::vector<cv::Rect> pools;
};

Band bif_band(int index, int side) {
  const int larger = 7 + 4 * index;
  Matrix filters;
  for (const int size : {larger - 2, larger}) {
    // Serre's fit of sigma and wavelength to the size, for cells of the visual cortex.
    const float sigma = 0.0036F * size * size + 0.35F * size + 0.18F;
    for (int direction = 0; direction < 4; ++direction) {
      const int border = (larger - size) / 2;
      cv::Mat filter = gabor_filter(size, sigma, sigma / 0.8F, direction * kHalfTurn / 4, 0.3F);
      cv::copyMakeBorder(filter.reshape(1, size), filter, border, border, border, border,
                         cv::BORDER_CONSTANT);
      filters.push_back(filter.reshape(1, 1));
    }
  }
  Band band{FilterBank(filters), {}};
  const int pool = 6 + 2 * index;
  const int count = 2 * side / pool - 1;  // They overlap by half.
  for (int i = 0; i < count * count; ++i) {
    band.pools.emplace_back((side - pool) * (i % count) / (count - 1),
                            (side - pool) * (i / count) / (count - 1), pool, pool);
  }
  return band;
}

/// Running totals of the stronger of two responses and of its square, a row and column of zeros
/// first, so that each of the many overlapping pools costs four look-ups.
void total_up(const Matrix& a, const Matrix& b, cv::Mat_<cv::Vec2d>& totals) {
  for (int y = 0; y < a.rows; ++y) {
    cv::Vec2d run;
    const cv::Vec2d* above = totals[y] + 1;
    cv::Vec2d* out = totals[y + 1] + 1;
    const float* first = a[y];
    const float* second = b[y];
    for (int x = 0; x < a.cols; ++x) {
      const double stronger = std::max(std::abs(first[x]), std::abs(second[x]));
      run += cv::Vec2d(stronger, stronger * stronger);
      out[x] = above[x] + run;
    }
  }
}

}  // namespace

Extractor wrinkle_extractor(const ExtractorSetup& setup) {
  std::vector<FilterBank> banks;
  int reach = 0;
  for (const float wavelength : setup.settings.numbers("wavelengths", {3, 5, 8}, 2, 24)) {
    const float sigma = 0.45F * wavelength;
    const int side = 2 * cvCeil(2.2F * sigma) + 1;
    Matrix filters;
    for (int i = 0; i < FilterBank::kFilters; ++i) {
      filters.push_back(
          gabor_filter(side, sigma, wavelength, i * kHalfTurn / FilterBank::kFilters, 0.8F));
    }
    reach = std::max(reach, banks.emplace_back(filters).reach());
  }
  return {static_cast<int>(kWrinkleAreas.size() * banks.size()) * FilterBank::kFilters * 2,
          [=](const FaceView&, const Patch& region, float* out) {
            const Bordered picture = normalised(region.grey, reach);
            for (const cv::Rect2f& wrinkles : kWrinkleAreas) {
              const cv::Rect area = in_patch(wrinkles, region);
              for (const FilterBank& bank : banks) {
                for (const Matrix& responses : bank.apply(picture, area)) {
                  const cv::Vec2f both = spread(responses, {{}, area.size()});
                  *out++ = std::log1p(both[0]);
                  *out++ = std::log1p(both[1]);
                }
              }
            }
          }};
}

Extractor bif_extractor(const ExtractorSetup& setup) {
  const int side = setup.settings.whole("side", 64, 32, 128);
  std::vector<Band> bands;
  int size = 0;
  for (int i = 0, count = setup.settings.whole("bands", 8, 1, 8); i < count; ++i) {
    size += 4 * static_cast<int>(bands.emplace_back(bif_band(i, side)).pools.size());
  }
  return {size, [=](const FaceView&, const Patch& region, float* out) {
            cv::Mat small(side, side, CV_8U);
            const cv::Point2f step = cv::Point2f(region.grey.cols, region.grey.rows) / side;
            crop(Luma::of(region.grey), {{}, {step.x, 0}, {0, step.y}}, small);
            const Bordered picture = normalised(small, bands.back().filters.reach());
            cv::Mat_<cv::Vec2d> totals = cv::Mat_<cv::Vec2d>::zeros(side + 1, side + 1);
            for (const Band& band : bands) {
              const auto responses = band.filters.apply(picture, {0, 0, side, side});
              for (int direction = 0; direction < 4; ++direction) {
                total_up(responses[direction], responses[4 + direction], totals);
                for (const cv::Rect& pool : band.pools) {
                  const cv::Vec2d mean =
                      (totals(pool.br()) + totals(pool.tl()) - totals(pool.y, pool.br().x) -
                       totals(pool.br().y, pool.x)) /
                      pool.area();
                  const double deviation = std::sqrt(std::max(0.0, mean[1] - mean[0] * mean[0]));
                  *out++ = std::log1p(static_cast<float>(deviation));
                }
              }
            }
          }};
}

}  // namespace agelens
