// The extractors that count a code for each pixel in blocks: LBP and BSIF.

#include <algorithm>
#include <bit>
#include <numeric>
#include <opencv2/core.hpp>

#include "recipe/features/bsif.hpp"
#include "recipe/features/extractor.hpp"
#include "recipe/features/lbp.hpp"

namespace agelens {
namespace {

enum class Bins : uint8_t { kUniform, kRotationInvariant, kAll };

/// A histogram for each block of some grids, which are symmetrical about the face's middle.
class Histograms {
 public:
  Histograms(const Settings& settings, Bins bins) : root_(settings.flag("root", true)) {
    const std::vector<int> columns = settings.wholes("columns", {1, 3}, 1, 16);
    const std::vector<int> rows = settings.wholes("rows", {1, 4}, 1, 16);
    if (rows.size() != columns.size()) settings.refuse("rows", "must be as many as 'columns'");
    for (size_t i = 0; i < rows.size(); ++i) grids_.emplace_back(columns[i], rows[i]);

    int next_uniform = 1;  // Bin 0 takes the patterns with more than two changes.
    for (int code = 0; code < 256; ++code) {
      const auto bits = static_cast<uint8_t>(code);
      const bool uniform = std::popcount(static_cast<uint8_t>(bits ^ std::rotl(bits, 1))) <= 2;
      if (bins == Bins::kAll) {
        bin_of_[code] = code;
      } else if (uniform) {
        bin_of_[code] = bins == Bins::kUniform ? next_uniform++ : 1 + std::popcount(bits);
      }
    }
    bins_ = std::ranges::max(bin_of_) + 1;
  }

  [[nodiscard]] int size() const {
    return std::accumulate(grids_.begin(), grids_.end(), 0,
                           [&](int sum, cv::Size grid) { return sum + grid.area() * bins_; });
  }

  void count(const cv::Mat& codes, float* out) const {
    Matrix all(1, size(), out);
    for (const cv::Size grid : grids_) {
      for (int block = 0; block < grid.area(); ++block, out += bins_) {
        const cv::Range rows = part(codes.rows, grid.height, block / grid.width);
        const cv::Range columns = part(codes.cols, grid.width, block % grid.width);
        // Neighbours often share a bin; two tallies keep them from waiting on each other.
        std::array<std::array<int, 256>, 2> tallies;
        for (auto& tally : tallies) std::fill_n(tally.begin(), bins_, 0);
        for (int y = rows.start; y < rows.end; ++y) {
          const uint8_t* row = codes.ptr(y);
          for (int x = columns.start; x < columns.end; ++x) ++tallies[x & 1][bin_of_[row[x]]];
        }
        const float each = 1.0F / static_cast<float>(rows.size() * columns.size());
        for (int i = 0; i < bins_; ++i) out[i] = each * (tallies[0][i] + tallies[1][i]);
      }
    }
    if (root_) cv::sqrt(all, all);
  }

 private:
  static cv::Range part(int length, int parts, int index) {
    const auto edge = [&](int i) {
      return 2 * i <= parts ? length * i / parts : length - length * (parts - i) / parts;
    };
    return {edge(index), edge(index + 1)};
  }

  bool root_;
  std::vector<cv::Size> grids_;
  std::array<uint8_t, 256> bin_of_{};
  int bins_;
};

}  // namespace

Extractor lbp_extractor(const ExtractorSetup& setup) {
  const int bins = setup.settings.choice("bins", {"uniform", "rotation-invariant", "all"});
  const Histograms histograms(setup.settings, static_cast<Bins>(bins));
  const std::vector<int> radii = setup.settings.wholes("radii", {1}, 1, 16);
  return {histograms.size() * static_cast<int>(radii.size()),
          [=](const FaceView&, const Patch& region, float* out) {
            for (const int radius : radii) {
              histograms.count(lbp_codes(region.grey, radius), out);
              out += histograms.size();
            }
          }};
}

Extractor bsif_extractor(const ExtractorSetup& setup) {
  const Histograms histograms(setup.settings, Bins::kAll);
  const Stored filters = setup.parts.get("bsif", setup.settings.text("filters", "default"));
  std::vector<BsifFilters> banks;
  for (const int side : setup.settings.wholes("sizes", {7}, 3, 17)) {
    if (side % 2 == 0) setup.settings.refuse("sizes", "must be odd");
    banks.emplace_back(
        filters.get(std::to_string(side), CV_32F, BsifFilters::kFilters, side * side));
  }
  return {histograms.size() * static_cast<int>(banks.size()),
          [=](const FaceView&, const Patch& region, float* out) {
            for (const BsifFilters& bank : banks) {
              histograms.count(bank.codes(region.grey), out);
              out += histograms.size();
            }
          }};
}

}  // namespace agelens
