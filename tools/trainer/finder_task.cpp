#include "augment.hpp"
#include "base/ramp.hpp"
#include "detect/finder.hpp"
#include "learn/degrade.hpp"
#include "photos.hpp"

namespace agelens::trainer {
namespace {

constexpr int kSide = 128;
constexpr int kCells = kSide / Finder::kCell;

/// Marks the cells of `tile` for one face. The wanted score falls with the distance from its centre
/// and outside the finder's range of sizes, so that the cell with the best box scores highest.
void mark(const cv::Rect2f& box, cv::Rect tile, std::span<float> target) {
  const float size = size_of(box);
  const float fit = ramp(size, 0.7F * Finder::kSmallest, 1.05F * Finder::kSmallest) *
                    ramp(size, 1.4F * Finder::kLargest, 0.9F * Finder::kLargest);
  if (fit == 0) return;
  const cv::Point2f centre = centre_of(box);
  for (int y = tile.y / Finder::kCell; y < tile.br().y / Finder::kCell; ++y) {
    for (int x = tile.x / Finder::kCell; x < tile.br().x / Finder::kCell; ++x) {
      const cv::Point2f offset =
          centre - (cv::Point2f(cv::Point(x, y)) + cv::Point2f(0.5F, 0.5F)) * Finder::kCell;
      const float distance = std::max(std::abs(offset.x), std::abs(offset.y));
      const float score =
          fit * ramp(distance, std::max(7.5F, 0.36F * size), std::max(4.0F, 0.12F * size));
      const std::span cell =
          target.subspan(static_cast<size_t>(y * kCells + x) * finder_target::kSize);
      if (score <= cell[finder_target::kScore]) continue;
      const std::array values = {score,
                                 tile.contains(centre) ? 1.0F : 0.0F,
                                 offset.x / box.height,
                                 offset.y / box.height,
                                 std::log(box.width / Finder::kTypical),
                                 std::log(box.height / Finder::kTypical)};
      std::ranges::copy(values, cell.begin());
    }
  }
}

class FinderTask : public Task {
 public:
  explicit FinderTask(const Sources& sources)
      : data_(sources, 5),
        faces_{faces_of(data_, Split::kTrain, 20), faces_of(data_, Split::kHeldOut, 20)} {}

  [[nodiscard]] Design design() const override {
    return {.kind = "finder",
            .loss = Loss::kFinder,
            .side = kSide,
            .targets = kCells * kCells * finder_target::kSize,
            .packing = {.block = 4, .margin = 2},
            .wirings = {{.outputs = 16, .kernel = 2, .padding = 0},
                        {.outputs = 32, .stride = 2, .source = 0},
                        {.outputs = 32, .source = 1},
                        {.outputs = 48, .stride = 2, .source = 2},
                        {.outputs = 48, .source = 3},
                        {.outputs = 48, .source = 4, .skip = 3},
                        {.outputs = 32, .kernel = 1, .padding = 0, .source = 5},
                        {.outputs = 32, .source = 2, .skip = 6},
                        {.outputs = 32, .kernel = 1, .padding = 0, .source = 7},
                        {.outputs = Finder::kOutputs, .kernel = 1, .padding = 0, .source = 8}}};
  }

  void draw(Ticket ticket, cv::Mat& patch, std::span<float> target) const override {
    cv::RNG random = ticket.dice();
    for (size_t i = finder_target::kWeight; i < target.size(); i += finder_target::kSize)
      target[i] = 1;
    // A mosaic of four photos shows more faces for the same work.
    const int side = chance(random, 0.5F) ? kSide / 2 : kSide;
    for (int y = 0; y < kSide; y += side) {
      for (int x = 0; x < kSide; x += side)
        draw_tile(ticket.split, random, patch, {x, y, side, side}, target);
    }
  }

 private:
  void draw_tile(Split split, cv::RNG& random, cv::Mat& patch, cv::Rect tile,
                 std::span<float> target) const {
    Place chosen = faces_[static_cast<int>(split)].draw(random);
    const float kind = random.uniform(0.0F, 1.0F);
    if (kind < 0.04F) {
      const Photo& portrait = any_of(data_.portraits, random);
      chosen = {&portrait, portrait.faces[0]};
    }
    const float size = size_of(chosen.face.box);
    const float largest =
        std::min(tile.width == kSide ? 1.1F * Finder::kLargest : 44, 1.15F * size);
    float scale = size / log_uniform(random, Finder::kSmallest, largest);
    const float reach = 0.36F * static_cast<float>(tile.width) * scale;
    cv::Point2f centre = centre_of(chosen.face.box) +
                         cv::Point2f(random.uniform(-reach, reach), random.uniform(-reach, reach));
    if (kind > 0.72F) {
      if (kind > 0.89F) chosen.photo = &any_of(data_.backgrounds, random);
      centre = anywhere(chosen.photo->grey.size(), random);
      scale = log_uniform(random, 0.8F, 5);
    }
    const float turn = normal(random, chance(random, 0.15F) ? 0.3F : 0.06F);
    const Placement place =
        perturbed(Placement::around(centre, tile.size(), scale, turn), tile.size(), 0.08F, random);
    cv::Mat picture(tile.size(), CV_8U);
    crop(Luma::of(chosen.photo->grey), place, picture);
    degrade_at_random(picture, 0.12F, 1.3F, random);
    picture.copyTo(patch(tile));
    for (const LabelledFace& face : chosen.photo->faces) {
      const cv::Rect2f box = to_crop(place, face.box) + cv::Point2f(tile.tl());
      if (!(box & cv::Rect2f(tile)).empty()) mark(box, tile, target);
    }
  }

  DetectionData data_;
  std::array<Urn<Place>, 2> faces_;
};

}  // namespace

std::unique_ptr<Task> make_finder_task(const Sources& sources) {
  return std::make_unique<FinderTask>(sources);
}

}  // namespace agelens::trainer
