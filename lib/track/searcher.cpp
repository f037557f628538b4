#include "track/searcher.hpp"

#include <algorithm>
#include <opencv2/core.hpp>
#include <utility>

#include "base/simd.hpp"

namespace agelens {
namespace {

/// The finder's pixels that one frame may spend: a whole frame at the default size of face.
constexpr int kFrameBudget = 1000 * 570;

/// Seconds between checks for change. A new face is then reported within 0.3 s of its first frame.
constexpr double kLongestWait = 0.255;

struct Difference {
  int total = 0;
  int beyond = 0;  ///< Pixels that differ by more than the limit.
};

AGELENS_VECTORISED Difference compare(const cv::Mat& a, const cv::Mat& b, cv::Rect area,
                                      int limit) {
  int total = 0;
  int beyond = 0;
  for (int y = area.y; y < area.br().y; ++y) {
    const uint8_t* first = a.ptr(y) + area.x;
    const uint8_t* second = b.ptr(y) + area.x;
    for (int x = 0; x < area.width; ++x) {
      const int difference = std::abs(first[x] - second[x]);
      total += difference;
      beyond += difference > limit ? 1 : 0;
    }
  }
  return {total, beyond};
}

cv::Rect on_coarse_level(cv::Rect area) {
  const auto down = [](cv::Point point) {
    return cv::Point(point.x / Pyramid::kStep, point.y / Pyramid::kStep);
  };
  return {down(area.tl()), down(area.br())};
}

}  // namespace

void Searcher::shape(cv::Size frame, float min_size) {
  if (frame == frame_ && min_size == min_size_) return;
  frame_ = frame;
  min_size_ = min_size;
  pyramid_.shape(frame, min_size);
  const cv::Size size = pyramid_.levels()[0].picture.size();
  cell_ = Finder::divided(size, {Finder::kPart, Finder::kPart});
  pending_ = cv::Mat_<uint8_t>(cv::divUp(size.height, cell_.height),
                               cv::divUp(size.width, cell_.width), 1);
  reference_ = cv::Mat::zeros(coarse().size(), CV_8U);
  ticks_ = 0;
}

void Searcher::prepare(cv::Size frame, float min_size) {
  shape(frame, min_size);
  for (const auto& [picture, factor] : pyramid_.levels())
    finder_.prepare({{}, picture.size()}, picture.size());
  finder_.prepare(area_of(cell(0)), pyramid_.levels()[0].picture.size());
}

cv::Rect Searcher::area_of(cv::Rect cells) const {
  return cv::Rect(cells.x * cell_.width, cells.y * cell_.height, cells.width * cell_.width,
                  cells.height * cell_.height) &
         cv::Rect({}, pyramid_.levels()[0].picture.size());
}

const cv::Mat& Searcher::coarse() const {
  return pyramid_.levels()[std::min<size_t>(1, pyramid_.levels().size() - 1)].picture;
}

void Searcher::mark_changes() {
  if (pyramid_.levels().size() == 1) {
    pending_.setTo(1);
    return;
  }
  // The coarse level has averaged most noise away. The quieter cells show how much is left.
  unrest_.clear();
  for (int i = 0; i < pending_.size().area(); ++i) {
    const cv::Rect area = on_coarse_level(area_of(cell(i)));
    unrest_.push_back(static_cast<float>(compare(coarse(), reference_, area, 0).total) /
                      static_cast<float>(std::max(area.area(), 1)));
  }
  const auto quiet = unrest_.begin() + std::ssize(unrest_) / 3;
  std::ranges::nth_element(unrest_, quiet);
  const int limit = std::clamp(cvRound(4.5F * *quiet), 7, 20);
  for (int i = 0; i < pending_.size().area(); ++i) {
    const cv::Rect area = on_coarse_level(area_of(cell(i)));
    if (compare(coarse(), reference_, area, limit).beyond >= 3) pending_(i) = 1;
  }
}

void Searcher::scan_cells(cv::Rect cells, float threshold, std::vector<Detection>& found) {
  const auto& [picture, factor] = pyramid_.levels()[0];
  const cv::Rect area = area_of(cells);
  finder_.scan(picture, area, static_cast<float>(factor), threshold, found);
  searched_ += area.area() / static_cast<double>(picture.total());
  pending_(cells).setTo(0);
  if (const cv::Rect part = on_coarse_level(area); !part.empty())
    coarse()(part).copyTo(reference_(part));
}

void Searcher::scan_pending(const Luma& frame, bool stale, float threshold,
                            std::vector<Detection>& found) {
  const cv::Size size = pyramid_.levels()[0].picture.size();
  const int each = Finder::cost(area_of(cell(0)), size);
  int budget = kFrameBudget;
  // Bands of whole rows share their context, which is cheaper than cell by cell when most changed.
  const int rows = std::max(1, kFrameBudget / (size.width * cell_.height));
  for (int top = 0; top < pending_.rows && budget >= kFrameBudget / 2; top += rows) {
    const cv::Rect band(0, top, pending_.cols, std::min(rows, pending_.rows - top));
    const int apart = cv::countNonZero(pending_(band)) * each;
    if (apart == 0) continue;
    const cv::Point context(Finder::kContext, Finder::kContext);
    if (stale) pyramid_.update(frame, {area_of(band).tl() - context, area_of(band).br() + context});
    const int together = Finder::cost(area_of(band), size);
    budget -= std::min(apart, together);
    if (together <= apart) scan_cells(band, threshold, found);
    for (int i = top * band.width; i < band.br().y * band.width; ++i) {
      if (pending_(i) != 0) scan_cells(cell(i), threshold, found);
    }
  }
}

void Searcher::scan_upper_levels(float threshold, std::vector<Detection>& found) {
  for (size_t i = 1; i < pyramid_.levels().size(); ++i) {
    const auto& [picture, factor] = pyramid_.levels()[i];
    finder_.scan(picture, {{}, picture.size()}, static_cast<float>(factor), threshold, found);
  }
}

void Searcher::search_all(const Luma& frame, float min_size, float threshold,
                          std::vector<Detection>& found) {
  shape(frame.size(), min_size);
  pyramid_.update(frame);
  scan_cells({{}, pending_.size()}, threshold, found);
  scan_upper_levels(threshold, found);
}

void Searcher::search_changes(const Luma& frame, double clock, float min_size, float threshold,
                              std::vector<Detection>& found) {
  shape(frame.size(), min_size);
  const bool busy = ticks_ > 0 && cv::countNonZero(pending_) > 0;
  const double next_frame = 2 * clock - std::exchange(clock_, clock);
  if (!busy) {
    if (ticks_ > 0 && clock >= checked_at_ && next_frame - checked_at_ <= kLongestWait) return;
    checked_at_ = clock;
    pyramid_.update(frame);
    mark_changes();
    if (cv::countNonZero(pending_) > 0 || ticks_ % 4 == 1) scan_upper_levels(threshold, found);
    // A slow sweep gives what stands still another chance.
    if (ticks_ % 2 == 0) pending_(ticks_ / 2 % pending_.size().area()) = 1;
    ticks_ = ticks_ % (1 << 30) + 1;
  }
  scan_pending(frame, busy, threshold, found);
}

}  // namespace agelens
