#include "draw/labeller.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <opencv2/imgproc.hpp>

#include "record/geometry.hpp"
#include "record/names.hpp"

namespace agelens {
namespace {

constexpr size_t kMostLetteringKept = 512;
constexpr Colour kBlack{};

/// All are light, so that black text on them is legible in grey too.
Colour colour_of(const Face& face) {
  if (!face.age) return {220, 220, 220};
  if (!face.age->limit) return {120, 220, 255};
  constexpr std::array<Colour, 3> kByVerdict{{{255, 150, 140}, {255, 220, 90}, {130, 235, 150}}};
  return kByVerdict.at(static_cast<size_t>(face.age->limit->verdict));
}

cv::Rect grown(const cv::Rect& box, int margin) {
  return box - cv::Point(margin, margin) + cv::Size(2 * margin, 2 * margin);
}

/// Lies just outside `box`.
void add_outline(std::vector<Decal>& decals, const cv::Rect& box, int thickness, Colour colour) {
  const cv::Rect outer = grown(box, thickness);
  decals.push_back({{outer.x, outer.y, outer.width, thickness}, colour});
  decals.push_back({{outer.x, box.br().y, outer.width, thickness}, colour});
  decals.push_back({{outer.x, box.y, thickness, box.height}, colour});
  decals.push_back({{box.br().x, box.y, thickness, box.height}, colour});
}

/// Inside the frame, and as near to the box as it can be while hiding least of the other labels.
cv::Rect place_label(cv::Size label, const cv::Rect& box, cv::Size frame,
                     const std::vector<cv::Rect>& taken) {
  constexpr int kSteps = 6;  // Of half a label, away from the box.
  const int x = std::max(std::min(box.x, frame.width - label.width), 0);
  cv::Rect best({x, std::max(box.y - label.height, 0)}, label);
  int least = INT_MAX;
  for (int step = 0; step < kSteps && least > 0; ++step) {
    const int away = step * label.height / 2;
    for (const int y : {box.y - label.height - away, box.br().y + away}) {
      const cv::Rect place({x, y}, label);
      if (y < 0 || place.br().y > frame.height) continue;
      int hidden = 0;
      for (const cv::Rect& other : taken) hidden += (place & other).area();
      if (hidden >= least) continue;
      least = hidden;
      best = place;
    }
  }
  return best;
}

}  // namespace

std::string label_of(const Face& face) {
  if (!face.age) return fmt::format("#{}", face.track);
  const Age& age = *face.age;
  std::string text = fmt::format("#{}  {:.0f} ({}-{})", face.track, age.years, age.low, age.high);
  if (age.limit) text += fmt::format(" {}", name_of(age.limit->verdict));
  return text;
}

const cv::Mat& Labeller::lettering(const std::string& text, int height) {
  if (lettering_.size() > kMostLetteringKept) lettering_.clear();
  cv::Mat& opacity = lettering_[{text, height}];
  if (!opacity.empty()) return opacity;
  // Drawn large and then averaged down, the font's strokes have an even weight at any size.
  constexpr int kFont = cv::FONT_HERSHEY_SIMPLEX;
  constexpr int kDrawnHeight = 44;
  constexpr int kStroke = 4;
  constexpr int kMargin = 8;
  const int width = cv::getTextSize(text, kFont, 1, kStroke, nullptr).width + 2 * kMargin;
  cv::Mat drawn = cv::Mat::zeros(kDrawnHeight, width, CV_8U);
  cv::putText(drawn, text, {kMargin, 31}, kFont, 1, 255, kStroke - 1, cv::LINE_AA);
  cv::resize(drawn, opacity, {width * height / kDrawnHeight, height}, 0, 0, cv::INTER_AREA);
  return opacity;
}

std::vector<Decal> Labeller::decals(const FrameRecord& record) {
  const cv::Size frame(record.width, record.height);
  const int side = std::min(frame.width, frame.height);
  const int thickness = std::max(2, side / 360);
  const int height = std::max(18, side / 28);
  std::vector<Decal> decals;
  for (const Face& face : record.faces) {
    const cv::Rect box = whole_pixels(face.box, frame);
    add_outline(decals, grown(box, thickness), thickness / 2, kBlack);
    add_outline(decals, box, thickness, colour_of(face));
  }
  std::vector<cv::Rect> taken;
  for (const Face& face : record.faces) {
    const cv::Mat& text = lettering(label_of(face), height);
    const cv::Rect box = grown(whole_pixels(face.box, frame), thickness);
    taken.push_back(place_label(text.size(), box, frame, taken));
    decals.push_back({taken.back(), colour_of(face)});
    decals.push_back({taken.back(), kBlack, text});
  }
  return decals;
}

}  // namespace agelens
