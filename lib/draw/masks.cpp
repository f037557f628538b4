#include "draw/masks.hpp"

#include "image/luma.hpp"

namespace agelens {
namespace {

constexpr Colour kMaskColour{96, 96, 96};
/// On each side, as a share of the box: enough for the ears, the hairline and a frame's movement.
constexpr float kPadding = 0.3F;
constexpr float kLeastPadding = 4;

Decal cover(const cv::Rect2f& box) {
  const cv::Point2f padding(std::max(kPadding * box.width, kLeastPadding),
                            std::max(kPadding * box.height, kLeastPadding));
  return {cv::Rect(cv::Point(box.tl() - padding), cv::Point(box.br() + padding)), kMaskColour};
}

bool is_over(const Face& face) {
  return face.age && face.age->limit && face.age->limit->verdict == Verdict::kOver;
}

}  // namespace

std::vector<Decal> masks_of(const FrameRecord& record, Masking masking) {
  std::vector<Decal> decals;
  if (masking == Masking::kNone) return decals;
  for (const Face& face : record.faces) {
    if (masking == Masking::kAll || !is_over(face)) decals.push_back(cover(face.box));
  }
  for (const cv::Rect2f& box : record.doubtful) decals.push_back(cover(box));
  return decals;
}

Decal blank() {
  return {{-kMaxSide, -kMaxSide, 3 * kMaxSide, 3 * kMaxSide}};
}

std::vector<Decal> blank_around(cv::Size picture) {
  const cv::Rect all = blank().area;
  return {{{all.x, all.y, all.width, kMaxSide}},
          {{all.x, picture.height, all.width, kMaxSide}},
          {{all.x, 0, kMaxSide, picture.height}},
          {{picture.width, 0, kMaxSide, picture.height}}};
}

}  // namespace agelens
