#include "detect/haar.hpp"

#include <algorithm>
#include <complex>
#include <cstring>
#include <opencv2/core.hpp>

#include "align/five_point.hpp"
#include "base/error.hpp"
#include "base/simd.hpp"
#include "image/crop.hpp"

namespace agelens {
namespace {

constexpr int kTile = 256;  // Pictures are searched in tiles, whose totals stay in the cache.
constexpr int kStride = kTile + 1;
constexpr int kLanes = 8;  // Windows side by side go through the stages together.
constexpr float kGrowth = 1.12F;
constexpr float kFlattest = 10;  // Grey levels of deviation; OpenCV's limit.
constexpr size_t kMostWindows = 20'000;

using Floats = float __attribute__((vector_size(4 * kLanes)));
using Ints = int32_t __attribute__((vector_size(4 * kLanes)));
using Unsigneds = uint32_t __attribute__((vector_size(4 * kLanes)));

/// Running totals may wrap round: the differences over a window are still right.
struct Totals {
  std::vector<uint32_t> sums = std::vector<uint32_t>(size_t{kStride} * kStride + kLanes);
  std::vector<uint32_t> squares = sums;

  void take(const cv::Mat& tile) {
    for (int y = 0; y < tile.rows; ++y) {
      const uint8_t* row = tile.ptr(y);
      uint32_t sum = 0;
      uint32_t square = 0;
      for (int x = 0, at = (y + 1) * kStride + 1; x < tile.cols; ++x, ++at) {
        sums[at] = sums[at - kStride] + (sum += row[x]);
        squares[at] = squares[at - kStride] + (square += row[x] * row[x]);
      }
    }
  }
};

struct Box {
  std::array<int, 4> corners{};  ///< Offsets into a tile's running totals.
  float weight = 0;

  static Box of(cv::Rect rect, float weight) {
    const int top = rect.y * kStride + rect.x;
    const int bottom = top + rect.height * kStride;
    return {{top, top + rect.width, bottom, bottom + rect.width}, weight};
  }

  /// Adds its weighted total in each of kLanes windows.
  [[gnu::always_inline]] void add_to(Floats& values, const uint32_t* totals) const {
    Unsigneds at[4];
    for (int i = 0; i < 4; ++i) std::memcpy(&at[i], totals + corners[i], sizeof at[i]);
    const Ints total = __builtin_convertvector(at[0] - at[1] - at[2] + at[3], Ints);
    values += weight * __builtin_convertvector(total, Floats);
  }
};

/// One question of a tree. Each pair is for the answers "below" and "above".
struct Node {
  std::array<Box, 3> boxes;
  float threshold = 0;
  std::array<int, 2> next{};  ///< Among the stage's nodes. A leaf leads to the next tree's root.
  std::array<float, 2> votes{};
};

struct Stage {
  std::vector<Node> nodes;
  float threshold = 0;
};

void add_tree(const cv::FileNode& tree, const std::vector<std::array<Box, 3>>& features,
              std::vector<Node>& nodes) {
  // Each node is its two children, a feature and a threshold. A child of 0 or less is a leaf.
  const cv::FileNode terms = tree["internalNodes"];
  const int root = static_cast<int>(nodes.size());
  const int count = static_cast<int>(terms.size()) / 4;
  CV_Assert(count > 0);
  for (int i = 0; i < count; ++i) {
    Node node{features.at(static_cast<int>(terms[4 * i + 2])), terms[4 * i + 3]};
    for (int side = 0; side < 2; ++side) {
      const int child = terms[4 * i + side];
      CV_Assert(child <= 0 || (child > i && child < count));
      node.next[side] = root + (child > 0 ? child : count);
      if (child <= 0) node.votes[side] = tree["leafValues"][-child];
    }
    nodes.push_back(node);
  }
}

std::vector<HaarCascade::Find> grouped(const std::vector<cv::Rect2f>& windows) {
  if (windows.empty()) return {};  // cv::partition would take the first one's address.
  std::vector<int> labels;
  const int count = cv::partition(windows, labels, [](const cv::Rect2f& a, const cv::Rect2f& b) {
    return overlap(a, b) > 0.6F;
  });
  std::vector<HaarCascade::Find> finds(count);
  for (size_t i = 0; i < windows.size(); ++i) {
    auto& [box, seen] = finds[labels[i]];
    const float share = 1.0F / static_cast<float>(++seen);
    box = {box.tl() + (windows[i].tl() - box.tl()) * share,
           box.br() + (windows[i].br() - box.br()) * share};
  }
  std::ranges::stable_sort(finds, std::greater(), &HaarCascade::Find::windows);
  return finds;
}

}  // namespace

struct HaarCascade::Rules {
  cv::Size window;
  Box inner;
  std::vector<Stage> stages;
};

namespace {

/// A bit for each of kLanes windows in a row, set if it passes every stage.
AGELENS_VECTORISED uint32_t passing(const HaarCascade::Rules& rules, const uint32_t* sums,
                                    const uint32_t* squares) {
  const auto area = static_cast<float>((rules.window.width - 2) * (rules.window.height - 2));
  Floats sum = {};
  Floats spread = {};
  rules.inner.add_to(sum, sums);
  rules.inner.add_to(spread, squares);
  spread = area * spread - sum * sum;
  Ints alive = spread > kFlattest * area * kFlattest * area;
  for (int i = 0; i < kLanes; ++i) spread[i] = std::sqrt(std::abs(spread[i]));
  const auto bits = [&] {
    uint32_t all = 0;
    for (int i = 0; i < kLanes; ++i) all |= alive[i] & (1 << i);
    return all;
  };
  for (const Stage& stage : rules.stages) {
    if (bits() == 0) break;
    Floats votes = {};
    Ints places = {};
    // Every window is asked every question, and ignores those that are not on its way.
    for (int place = 0; const Node& node : stage.nodes) {
      Floats value = {};
      node.boxes[0].add_to(value, sums);
      node.boxes[1].add_to(value, sums);
      if (node.boxes[2].weight != 0) node.boxes[2].add_to(value, sums);
      const Ints above = value >= node.threshold * spread;
      const Ints asked = places == place++;
      votes = asked ? (above ? votes + node.votes[1] : votes + node.votes[0]) : votes;
      places = asked ? (above ? Ints{} + node.next[1] : Ints{} + node.next[0]) : places;
    }
    alive &= votes >= stage.threshold;
  }
  return bits();
}

}  // namespace

std::filesystem::path HaarCascade::locate(const std::string& name) {
  const std::string file = "share/opencv4/haarcascades/haarcascade_" + name + ".xml";
  for (const std::filesystem::path prefix : {"/usr", "/usr/local"}) {
    if (std::error_code ignored; exists(prefix / file, ignored)) return prefix / file;
  }
  throw Error("model haar: /usr/" + file + " is missing; install opencv-data");
}

HaarCascade::HaarCascade(const std::string& name) {
  const std::filesystem::path path = locate(name);
  try {
    const cv::FileStorage file(path, cv::FileStorage::READ);
    const cv::FileNode cascade = file["cascade"];
    const cv::Size window(cascade["width"], cascade["height"]);
    CV_Assert(std::min(window.width, window.height) > 2 &&
              std::max(window.width, window.height) < kTile / 4);
    Rules rules{window, Box::of({1, 1, window.width - 2, window.height - 2}, 1)};

    std::vector<std::array<Box, 3>> features;
    for (const cv::FileNode& feature : cascade["features"]) {
      CV_Assert(static_cast<int>(feature["tilted"]) == 0);
      auto& boxes = features.emplace_back();
      size_t used = 0;
      for (const cv::FileNode& box : feature["rects"]) {
        const cv::Rect rect(box[0], box[1], box[2], box[3]);
        CV_Assert((rect & cv::Rect({}, window)) == rect);
        boxes.at(used++) = Box::of(rect, box[4]);
      }
    }
    for (const cv::FileNode& stage : cascade["stages"]) {
      rules.stages.push_back({{}, static_cast<float>(stage["stageThreshold"]) - 1e-5F});
      for (const cv::FileNode& tree : stage["weakClassifiers"]) {
        add_tree(tree, features, rules.stages.back().nodes);
      }
    }
    CV_Assert(!rules.stages.empty());
    rules_ = std::make_shared<const Rules>(std::move(rules));
  } catch (const std::exception&) {
    throw Error("model haar: " + path.string() + " is not a cascade of upright Haar features");
  }
}

std::vector<HaarCascade::Find> HaarCascade::search(const Luma& picture, cv::Rect2f area,
                                                   float smallest, float largest) const {
  const cv::Size window = rules_->window;
  std::vector<cv::Rect2f> windows;
  Totals totals;
  cv::Mat tile;
  for (float scale = smallest / static_cast<float>(window.width);
       scale > 0 && scale * static_cast<float>(window.width) <= largest; scale *= kGrowth) {
    const cv::Size level(static_cast<int>(area.width / scale),
                         static_cast<int>(area.height / scale));
    const cv::Size advance = cv::Size(kTile, kTile) - window;
    const int step = scale < 2 ? 2 : 1;  // Between rows.
    for (int top = 0; top + window.height <= level.height; top += advance.height) {
      for (int left = 0; left + window.width <= level.width; left += advance.width) {
        const Placement place{area.tl() + cv::Point2f(left, top) * scale, {scale, 0}, {0, scale}};
        tile.create(std::min(kTile, level.height - top), std::min(kTile, level.width - left),
                    CV_8U);
        crop(picture, place, tile);
        totals.take(tile);
        for (int y = 0; y < advance.height && y + window.height <= tile.rows; y += step) {
          const int across = std::min(advance.width, tile.cols - window.width + 1);
          for (int first = 0; first < across; first += kLanes) {
            const int at = y * kStride + first;
            uint32_t bits = passing(*rules_, &totals.sums[at], &totals.squares[at]);
            for (int x = first; bits != 0 && x < across; ++x, bits >>= 1) {
              if ((bits & 1) == 0) continue;
              if (windows.size() == kMostWindows) return grouped(windows);
              windows.emplace_back(place.to_frame(cv::Point2f(x, y)), cv::Size2f(window) * scale);
            }
          }
        }
      }
    }
  }
  return grouped(windows);
}

Landmarks HaarDetector::landmarks_in(const Luma& picture, const cv::Rect2f& box) const {
  const Landmarks usual = mean_landmarks(box);
  const float apart = usual[1].x - usual[0].x;
  std::array<cv::Point2f, 2> eyes;
  for (size_t i = 0; i < eyes.size(); ++i) {
    const auto finds = eyes_.search(picture, box_around(usual[i], {1.15F * apart, 1.15F * apart}),
                                    0.45F * apart, 0.85F * apart);
    if (finds.empty() || finds[0].windows < 2) return usual;
    eyes[i] = centre_of(finds[0].box);
  }
  const auto complex = [](cv::Point2f point) { return std::complex(point.x, point.y); };
  const std::complex<float> turn = complex(eyes[1] - eyes[0]) / apart;
  Landmarks landmarks;
  for (size_t i = 0; i < landmarks.size(); ++i) {
    const std::complex<float> offset = turn * complex(usual[i] - usual[0]);
    landmarks[i] = eyes[0] + cv::Point2f(offset.real(), offset.imag());
  }
  return landmarks;
}

std::vector<Detection> HaarDetector::detect(const Luma& picture, const StillSettings& settings) {
  // The cascade's square against the boxes that the other stages expect.
  constexpr float kWidth = 0.82F;
  constexpr float kHeight = 1.08F;
  std::vector<Detection> faces;
  for (const auto& [square, windows] : faces_.search(
           picture, {{}, cv::Size2f(picture.size())}, std::max(20.0F, settings.min_size / kHeight),
           static_cast<float>(std::min(picture.width, picture.height)))) {
    // The default threshold then asks for four windows, as OpenCV does.
    const float confidence = static_cast<float>(windows) / (static_cast<float>(windows) + 2.5F);
    if (confidence < settings.threshold) break;
    faces.push_back(
        {box_around(centre_of(square), {kWidth * square.width, kHeight * square.height}),
         {},
         confidence});
  }
  keep_best(faces, Rivalry::kSameFace, kMaxFaces);
  for (Detection& face : faces) face.landmarks = landmarks_in(picture, face.box);
  return faces;
}

}  // namespace agelens
