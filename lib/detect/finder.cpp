#include "detect/finder.hpp"

#include <algorithm>
#include <array>
#include <opencv2/core/utility.hpp>

#include "model/store.hpp"

namespace agelens {
namespace {

/// Bounds the working memory, and keeps it in the cache.
constexpr int kTileWidth = 720;
constexpr int kTileHeight = 400;
constexpr int kGrain = 16;

/// Each new size of window costs milliseconds of code generation, so lengths come from a ladder.
int padded_length(int length) {
  constexpr std::array kLadder = {48, 80, 128, 176, 224, 304, 368, 448, 560, 640, 688, 768};
  return *std::ranges::lower_bound(kLadder, length);
}

/// What the network sees of a tile: its context, padded. All small parts share one size.
cv::Rect window_of(cv::Rect tile, cv::Size picture) {
  const cv::Point context(Finder::kContext, Finder::kContext);
  const cv::Rect seen = cv::Rect(tile.tl() - context, tile.br() + context) & cv::Rect({}, picture);
  if (seen.size() != picture && std::max(tile.width, tile.height) <= Finder::kPart) {
    return {seen.tl(), cv::Size(1, 1) * (Finder::kPart + 2 * Finder::kContext)};
  }
  return {seen.x, seen.y, padded_length(seen.width), padded_length(seen.height)};
}

/// Cuts a region into tiles of one size, or nearly.
template <class Visit>
void for_each_tile(cv::Rect region, cv::Size picture, Visit visit) {
  region &= cv::Rect({}, picture);
  if (region.empty()) return;
  const cv::Size step = Finder::divided(region.size(), {kTileWidth, kTileHeight});
  for (int y = region.y; y < region.br().y; y += step.height) {
    for (int x = region.x; x < region.br().x; x += step.width)
      visit(cv::Rect({x, y}, step) & region);
  }
}

std::shared_ptr<const nn::Engine> build(const ModelFile& file) {
  nn::Network network = nn::Network::from(file);
  for (const int side : {kGrain, 3 * kGrain}) {
    network.expect({side, side}, cv::Size(side, side) / Finder::kCell, Finder::kOutputs);
  }
  return std::make_shared<nn::Engine>(std::move(network));
}

/// Whether a cell's logit is the highest of the cells that share an edge with it.
bool is_peak(const cv::Mat& map, int x, int y) {
  const auto logit = [&](int column, int row) {
    return *map.ptr<float>(std::clamp(row, 0, map.rows - 1), std::clamp(column, 0, map.cols - 1));
  };
  return logit(x, y) >=
         std::max({logit(x - 1, y), logit(x + 1, y), logit(x, y - 1), logit(x, y + 1)});
}

}  // namespace

Finder::Finder(const std::filesystem::path& model)
    : runner_(shared_model<nn::Engine>(model, "finder", build)) {}

cv::Size Finder::divided(cv::Size whole, cv::Size largest) {
  const auto side = [](int length, int most) {
    return cv::divUp(length, kCell * cv::divUp(length, most)) * kCell;
  };
  return {side(whole.width, largest.width), side(whole.height, largest.height)};
}

int Finder::cost(cv::Rect region, cv::Size picture) {
  int pixels = 0;
  for_each_tile(region, picture, [&](cv::Rect tile) { pixels += window_of(tile, picture).area(); });
  return pixels;
}

void Finder::prepare(cv::Rect region, cv::Size picture) {
  for_each_tile(region, picture,
                [&](cv::Rect tile) { runner_.prepare(window_of(tile, picture).size()); });
}

void Finder::scan(const cv::Mat& picture, cv::Rect region, float scale, float threshold,
                  std::vector<Detection>& found) {
  for_each_tile(region, picture.size(),
                [&](cv::Rect tile) { scan_tile(picture, tile, scale, threshold, found); });
}

void Finder::scan_tile(const cv::Mat& picture, cv::Rect tile, float scale, float threshold,
                       std::vector<Detection>& found) {
  const cv::Rect window = window_of(tile, picture.size());
  const cv::Rect seen = window & cv::Rect({}, picture.size());
  const cv::Mat map = runner_.run(picture(seen), window.size());

  const float least = std::log(threshold / (1 - threshold));
  const cv::Point first = (tile.tl() - seen.tl());
  const cv::Point last = tile.br() - seen.tl() - cv::Point(1, 1);
  for (int y = first.y / kCell; y <= last.y / kCell; ++y) {
    for (int x = first.x / kCell; x <= last.x / kCell; ++x) {
      const auto* cell = map.ptr<float>(y, x);
      if (!(cell[0] >= least) || !is_peak(map, x, y)) continue;
      const cv::Size2f size(kTypical * std::exp(std::clamp(cell[3], -2.0F, 2.0F)),
                            kTypical * std::exp(std::clamp(cell[4], -2.0F, 2.0F)));
      const cv::Point2f middle =
          seen.tl() + cv::Point(x * kCell + kCell / 2, y * kCell + kCell / 2);
      const cv::Point2f centre = middle + cv::Point2f(cell[1], cell[2]) * size.height;
      found.push_back({box_around(centre * scale, size * scale), {}, sigmoid(cell[0])});
    }
  }
}

}  // namespace agelens
