#include "track/searcher.hpp"

#include <algorithm>
#include <opencv2/core.hpp>

#include "base/simd.hpp"

namespace agelens {
namespace {

/// About the side of a grid cell. With its context, a smaller one would cost little less.
constexpr double kCellSide = 124;
/// The finder's pixels that one frame may spend: a whole frame at the default size of face.
constexpr int kFrameBudget = 1000 * 570;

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
  const auto side = [](int length) {
    const int count = std::max(1, cvRound(length / kCellSide));
    return static_cast<int>(cv::alignSize(cv::divUp(length, count), Finder::kCell));
  };
  cell_ = {side(size.width), side(size.height)};
  pending_ = cv::Mat_<uint8_t>(cv::divUp(size.height, cell_.height),
                               cv::divUp(size.width, cell_.width), 1);
  reference_ = cv::Mat::zeros(coarse().size(), CV_8U);
  ticks_ = 0;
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
    const cv::Rect area = on_coarse_level(area_of({i % pending_.cols, i / pending_.cols, 1, 1}));
    unrest_.push_back(static_cast<float>(compare(coarse(), reference_, area, 0).total) /
                      static_cast<float>(std::max(area.area(), 1)));
  }
  const auto quiet = unrest_.begin() + std::ssize(unrest_) / 3;
  std::ranges::nth_element(unrest_, quiet);
  const int limit = std::clamp(cvRound(4.5F * *quiet), 7, 20);
  for (int i = 0; i < pending_.size().area(); ++i) {
    const cv::Rect area = on_coarse_level(area_of({i % pending_.cols, i / pending_.cols, 1, 1}));
    if (compare(coarse(), reference_, area, limit).beyond >= 3) pending_(i) = 1;
  }
}

void Searcher::gather_regions() {
  const auto cost_of = [&](cv::Rect cells) {
    return Finder::cost(area_of(cells), pyramid_.levels()[0].picture.size());
  };
  regions_.clear();
  for (int i = 0; i < pending_.size().area(); ++i) {
    if (pending_(i) == 0) continue;
    cv::Rect region(i % pending_.cols, i / pending_.cols, 1, 1);
    const auto cheaper_together = [&](cv::Rect other) {
      const int together = cost_of(other | region);
      return together <= kFrameBudget && together <= cost_of(other) + cost_of(region);
    };
    for (auto other = regions_.begin();
         (other = std::ranges::find_if(regions_, cheaper_together)) != regions_.end();) {
      region |= *other;
      regions_.erase(other);
    }
    regions_.push_back(region);
  }
  const cv::Rect all({}, pending_.size());
  int total = 0;
  for (const cv::Rect& region : regions_) total += cost_of(region);
  if (cost_of(all) <= std::min(total, kFrameBudget)) regions_.assign(1, all);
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
  if (!busy) {
    if (ticks_ > 0 && clock >= checked_at_ && clock - checked_at_ < kPeriod) return;
    checked_at_ = clock;
    pyramid_.update(frame);
    mark_changes();
    if (cv::countNonZero(pending_) > 0 || ticks_ % 4 == 1) scan_upper_levels(threshold, found);
    // A slow sweep gives what stands still another chance.
    pending_(ticks_ % pending_.size().area()) = 1;
    ticks_ = ticks_ % (1 << 30) + 1;
  }
  gather_regions();
  int budget = kFrameBudget;
  for (const cv::Rect& cells : regions_) {
    if (budget < kFrameBudget / 4) break;
    const cv::Rect area = area_of(cells);
    const cv::Point context(Finder::kContext, Finder::kContext);
    if (busy) pyramid_.update(frame, {area.tl() - context, area.br() + context});
    scan_cells(cells, threshold, found);
    budget -= area.area();
  }
}

}  // namespace agelens
