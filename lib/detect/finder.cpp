#include "detect/finder.hpp"

#include <algorithm>
#include <array>

#include "model/store.hpp"

namespace agelens {
namespace {

/// Bounds the working memory, and keeps it in the cache.
constexpr int kTileWidth = 720;
constexpr int kTileHeight = 400;
constexpr int kGrain = 32;

/// The length that a tile is padded to. Each new size costs milliseconds of code generation, so
/// there are few: two for parts of a picture, and a coarse ladder for whole ones.
int padded_length(int tile, int picture) {
  constexpr std::array kLadder = {32, 64, 96, 128, 160, 224, 288, 384, 448, 512, 640, 768};
  const int whole = *std::ranges::lower_bound(kLadder, std::min(picture, kLadder.back()));
  for (const int part : {192, 320}) {
    if (tile <= part && 5 * part <= 4 * whole) return part;
  }
  return *std::ranges::lower_bound(kLadder, picture > 640 ? tile : picture);
}

/// What the network sees of a tile: its context, padded.
cv::Rect window_of(cv::Rect tile, cv::Size picture) {
  const cv::Point context(Finder::kContext, Finder::kContext);
  const cv::Rect seen = cv::Rect(tile.tl() - context, tile.br() + context) & cv::Rect({}, picture);
  return {seen.x, seen.y, padded_length(seen.width, picture.width),
          padded_length(seen.height, picture.height)};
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

int Finder::cost(cv::Rect region, cv::Size picture) {
  const bool one_tile = region.width <= kTileWidth && region.height <= kTileHeight;
  return one_tile ? window_of(region, picture).area()
                  : (region.size() + cv::Size(2 * kContext, 2 * kContext)).area();
}

void Finder::scan(const cv::Mat& picture, cv::Rect region, float scale, float threshold,
                  std::vector<Detection>& found) {
  region &= cv::Rect({}, picture.size());
  for (int y = 0; y < region.height; y += kTileHeight) {
    for (int x = 0; x < region.width; x += kTileWidth) {
      const cv::Rect tile(region.x + x, region.y + y, kTileWidth, kTileHeight);
      scan_tile(picture, tile & region, scale, threshold, found);
    }
  }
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
