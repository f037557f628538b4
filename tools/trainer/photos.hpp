#pragma once

#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include "detect/detection.hpp"
#include "image/crop.hpp"
#include "learn/degrade.hpp"
#include "task.hpp"

namespace agelens::trainer {

struct LabelledFace {
  cv::Rect2f box;
  Landmarks landmarks{};
  bool has_landmarks = false;
};

struct Photo {
  std::string name;
  cv::Mat grey;
  std::vector<LabelledFace> faces;
};

/// Reads a box file, and every `every`th of its photos under `folder` whose name has the prefix.
std::vector<Photo> read_photos(const std::filesystem::path& labels,
                               const std::filesystem::path& folder, const std::string& prefix = "",
                               int every = 1);

/// The photos of WIDER FACE that may be trained on.
std::vector<Photo> read_scenes(const Sources& sources);

/// What the finder and the refiner learn from.
struct DetectionData {
  std::vector<Photo> scenes;       ///< WIDER FACE. Every 25th is held out.
  std::vector<Photo> portraits;    ///< FairFace.
  std::vector<Photo> backgrounds;  ///< Without faces.

  DetectionData(const Sources& sources, int every_portrait);

  static Split split_of(size_t scene) { return scene % 25 == 0 ? Split::kHeldOut : Split::kTrain; }
};

/// A box in a photo.
struct Place {
  const Photo* photo;
  LabelledFace face;
};

/// Draws items in proportion to their weights.
template <class Item>
class Urn {
 public:
  void add(Item item, double weight) {
    items_.push_back(std::move(item));
    totals_.push_back(weight + (totals_.empty() ? 0 : totals_.back()));
  }
  const Item& draw(cv::RNG& random) const {
    CV_Assert(!items_.empty());
    return items_[std::ranges::lower_bound(totals_, random.uniform(0.0, totals_.back())) -
                  totals_.begin()];
  }
  [[nodiscard]] size_t size() const { return items_.size(); }

 private:
  std::vector<Item> items_;
  std::vector<double> totals_;
};

/// Tiny faces, and those in crowds, count for less.
double weight_of(const Photo& photo, const LabelledFace& face);

/// The scenes' faces from `smallest` pixels, by weight.
Urn<Place> faces_of(const DetectionData& data, Split split, float smallest);

inline float normal(cv::RNG& random, float sigma) {
  return static_cast<float>(random.gaussian(sigma));
}
inline float log_uniform(cv::RNG& random, float low, float high) {
  return std::exp(random.uniform(std::log(low), std::log(high)));
}
template <class Item>
const Item& any_of(const std::vector<Item>& items, cv::RNG& random) {
  return items[random.uniform(0, static_cast<int>(items.size()))];
}
inline cv::Point2f anywhere(cv::Size size, cv::RNG& random) {
  return cv::Point(random.uniform(0, size.width), random.uniform(0, size.height));
}

/// A box as an upright one in the crop.
cv::Rect2f to_crop(const Placement& place, const cv::Rect2f& box);

}  // namespace agelens::trainer
