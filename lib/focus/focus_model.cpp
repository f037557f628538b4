#include "focus/focus_model.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/simd.hpp"
#include "focus/eye_region.hpp"
#include "model/model_file.hpp"
#include "model/store.hpp"

namespace agelens {
namespace {

// The region, with the eyes 32 pixels apart.
constexpr int kWidth = 64;
constexpr int kHeight = 72;
/// Kang's mask is 5x5: 4 at the centre and its four neighbours, -1 elsewhere.
constexpr int kReach = 2;

constexpr int mask_at(int x, int y) {
  if (x * x > kReach * kReach || y * y > kReach * kReach) return 0;
  return x * x + y * y <= 1 ? 4 : -1;
}

/// What each pixel's squared response counts for, in the region shrunk by `factor`. The paper
/// doubles the response at the eyes, nose and mouth.
cv::Mat_<float> face_weights(int factor) {
  const cv::Rect eyes(6, 16, 52, 16);
  const cv::Rect nose_and_mouth(18, 32, 28, 32);
  cv::Mat_<float> weights = cv::Mat_<float>::zeros(kHeight / factor, kWidth / factor);
  for (int y = kReach; y < weights.rows - kReach; ++y) {
    for (int x = kReach; x < weights.cols - kReach; ++x) {
      const cv::Point at(x * factor, y * factor);
      weights(y, x) = eyes.contains(at) || nose_and_mouth.contains(at) ? 4 : 1;
    }
  }
  return weights;
}

/// Leaves out what sees the frame's edge, which is sharp however blurred the face is.
cv::Mat_<float> within(cv::Size frame, const Placement& place, const cv::Mat_<float>& weights) {
  const int factor = kWidth / weights.cols;
  const float margin = place.scale() * (2 + 1.5F * kReach * factor) + 1;
  const cv::Rect2f safe(margin, margin, frame.width - 2 * margin, frame.height - 2 * margin);
  const auto is_safe = [&](int x, int y) {
    return safe.contains(place.to_frame(cv::Point2f(x + 0.5F, y + 0.5F) * factor));
  };
  const int right = weights.cols - 1;
  const int bottom = weights.rows - 1;
  if (is_safe(0, 0) && is_safe(right, 0) && is_safe(0, bottom) && is_safe(right, bottom)) {
    return weights;
  }
  cv::Mat_<float> kept = weights.clone();
  for (int y = 0; y <= bottom; ++y) {
    for (int x = 0; x <= right; ++x) kept(y, x) *= is_safe(x, y) ? 1 : 0;
  }
  return kept;
}

/// The weighted mean square of the mask's response. Rows run on into each other, where the weights
/// are zero, so that each loop is one long run.
AGELENS_VECTORISED float mask_power(const int16_t* __restrict grey, int width, int height,
                                    const float* __restrict weights) {
  constexpr int kLanes = 16;
  std::array<int16_t, kWidth * kHeight + kLanes> columns;  // Sums of five rows.
  const int first = kReach * width;
  const int last = (height - kReach) * width;
  columns[first - 2] = columns[first - 1] = columns[last] = columns[last + 1] = 0;
  for (int i = first; i < last; ++i) {
    columns[i] =
        grey[i - 2 * width] + grey[i - width] + grey[i] + grey[i + width] + grey[i + 2 * width];
  }
  std::array<float, kWidth * kHeight> responses;
  for (int i = first; i < last; ++i) {
    const int cross = grey[i - width] + grey[i - 1] + grey[i] + grey[i + 1] + grey[i + width];
    const int box = columns[i - 2] + columns[i - 1] + columns[i] + columns[i + 1] + columns[i + 2];
    responses[i] = static_cast<int16_t>(5 * cross - box);
  }
  std::array<float, kLanes> power{};
  std::array<float, kLanes> weight{};
  for (int i = first; i < last; i += kLanes) {
    for (int lane = 0; lane < kLanes; ++lane) {
      power[lane] += weights[i + lane] * responses[i + lane] * responses[i + lane];
      weight[lane] += weights[i + lane];
    }
  }
  return std::reduce(power.begin(), power.end()) /
         std::max(1.0F, std::reduce(weight.begin(), weight.end()));
}

/// The variance of white noise in cells of `factor` pixels around the nose: the median response to
/// Immerkaer's mask, which edges and shading hardly reach.
float noise_variance(const Luma& frame, cv::Point2f nose, float face_width, int factor) {
  constexpr int kLargest = 26;
  const int room = std::min(frame.width, frame.height) / factor;
  const int side = std::min({kLargest, room, static_cast<int>(face_width) / factor});
  if (side < 4) return 0;
  std::array<uint8_t, kLargest * kLargest> storage;
  cv::Mat cells(side, side, CV_8U, storage.data());
  const int span = side * factor;
  shrink(frame,
         {std::clamp(cvRound(nose.x) - span / 2, 0, frame.width - span),
          std::clamp(cvRound(nose.y) - span / 2, 0, frame.height - span)},
         factor, cells);

  const auto bend = [](const uint8_t* at) { return at[-1] - 2 * at[0] + at[1]; };
  std::array<int, 256> counts{};
  for (int y = 1; y < side - 1; ++y) {
    const uint8_t* row = cells.ptr(y);
    for (const uint8_t* at = row + 1; at < row + side - 1; ++at) {
      ++counts[std::min(255, std::abs(bend(at - side) - 2 * bend(at) + bend(at + side)))];
    }
  }
  int remaining = (side - 2) * (side - 2) / 2;
  int level = 0;
  while (counts[level] < remaining) remaining -= counts[level++];
  const float median = std::max(0.0F, level - 0.5F + static_cast<float>(remaining) / counts[level]);
  const float deviation = median / (6 * 0.6745F);  // The mask's norm; the median of |N(0, 1)|.
  return deviation * deviation;
}

/// The mask's power on unit white noise that was sampled bilinearly, `step` cells apart. Such
/// samples correlate as the cubic B-spline of their distance.
float noise_gain(float step) {
  constexpr int kLags = 2 * kReach + 1;
  static constexpr auto kOverlaps = [] {
    std::array<std::array<int, kLags>, kLags> sums{};
    for (int dy = 1 - kLags; dy < kLags; ++dy) {
      for (int dx = 1 - kLags; dx < kLags; ++dx) {
        for (int i = 0; i < kLags * kLags; ++i) {
          const int x = i % kLags - kReach;
          const int y = i / kLags - kReach;
          sums[std::max(dy, -dy)][std::max(dx, -dx)] += mask_at(x, y) * mask_at(x + dx, y + dy);
        }
      }
    }
    return sums;
  }();
  const auto cube = [](float x) { return x > 0 ? x * x * x : 0; };
  std::array<float, kLags> spline{};
  for (int i = 0; i < kLags; ++i) spline[i] = (cube(2 - i * step) - 4 * cube(1 - i * step)) / 6;
  float gain = 0;
  for (int dy = 0; dy < kLags; ++dy) {
    for (int dx = 0; dx < kLags; ++dx) gain += kOverlaps[dy][dx] * spline[dy] * spline[dx];
  }
  return gain;
}

}  // namespace

float focus_power(const Luma& frame, const Landmarks& landmarks) {
  const Placement place = EyeRegion{}.place(landmarks, {kWidth, kHeight});
  const cv::Point2f nose = place.to_frame({kWidth / 2.0F, 0.55F * kHeight});
  const float scale = place.scale();
  if (!(scale > 0 && scale * kWidth + cv::norm(nose) < 4 * kMaxSide)) return 0;  // NaN too.

  std::array<uint8_t, kWidth * kHeight> bytes;
  cv::Mat region(kHeight, kWidth, CV_8U, bytes.data());
  crop(frame, place, region);
  std::array<int16_t, kWidth * kHeight> fine;
  std::ranges::copy(bytes, fine.begin());
  std::array<int16_t, kWidth * kHeight / 4> coarse;  // Sums of four.
  for (int y = 0; y < kHeight / 2; ++y) {
    for (int x = 0; x < kWidth / 2; ++x) {
      const int16_t* at = &fine[2 * (y * kWidth + x)];
      coarse[y * kWidth / 2 + x] = at[0] + at[1] + at[kWidth] + at[kWidth + 1];
    }
  }

  static const std::array kWeights = {face_weights(1), face_weights(2)};
  const float fine_power =
      mask_power(fine.data(), kWidth, kHeight, within(frame.size(), place, kWeights[0])[0]);
  const float coarse_power = mask_power(coarse.data(), kWidth / 2, kHeight / 2,
                                        within(frame.size(), place, kWeights[1])[0]) /
                             16;
  if (coarse_power == 0) return 0;

  constexpr float kRoundingPower = 100.0F / 12;  // Of the crop's whole grey levels.
  constexpr float kCaution = 1.15F;              // The noise is known only so well.
  const int factor = std::max(1, static_cast<int>(scale + 0.3F));  // As crop() averages.
  const float noise =
      kCaution * noise_variance(frame, nose, scale * kWidth, factor) * noise_gain(scale / factor) +
      kRoundingPower;
  return std::max(0.0F, fine_power - noise) / std::max(coarse_power, 4 * noise);
}

std::shared_ptr<const FocusModel> FocusModel::load(const std::string& model) {
  return shared_model<FocusModel>(
      locate_model(model, ".focus.agm"), "focus",
      [](const ModelFile& file) { return std::make_shared<FocusModel>(from(file)); });
}

FocusModel FocusModel::from(const ModelFile& file) {
  const FocusModel model{file.info.at("half_power"), file.info.at("thresholds")};
  if (!(model.half_power > 1e-6F && model.half_power < 1e6F) ||
      !std::ranges::is_sorted(model.thresholds)) {
    throw Error("its focus thresholds are out of range");
  }
  return model;
}

void FocusModel::store(ModelFile& file) const {
  file.info["half_power"] = half_power;
  file.info["thresholds"] = thresholds;
}

Focus FocusModel::judge(float power) const {
  const float score = 100 * power * power / (power * power + half_power * half_power);
  return {score,
          static_cast<BlurGroup>(std::ranges::upper_bound(thresholds, score) - thresholds.begin())};
}

}  // namespace agelens
