#include "learn/degrade.hpp"

#include <cmath>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "photo/jpeg.hpp"

namespace agelens {
namespace {

void expose(cv::Mat& picture, cv::RNG& random) {
  const float gamma = std::exp(random.uniform(-0.5F, 0.5F));
  const float gain = chance(random, 0.2F) ? random.uniform(0.2F, 0.6F) : random.uniform(0.6F, 1.3F);
  const float lift = random.uniform(-0.05F, 0.05F + 0.5F * std::max(0.0F, 1 - gain));
  cv::Mat_<uint8_t> table(1, 256);
  for (int grey = 0; grey < 256; ++grey) {
    const float level = std::pow(static_cast<float>(grey) / 255, gamma);
    table(grey) = cv::saturate_cast<uint8_t>(255 * (lift + gain * level));
  }
  cv::LUT(picture, table, picture);
}

void lower_resolution(cv::Mat& picture, float factor, cv::RNG& random) {
  cv::Mat small;
  if (factor > 1.6F) defocus(picture, 0.3F * factor);
  cv::resize(picture, small, {}, 1 / factor, 1 / factor, cv::INTER_LINEAR);
  if (chance(random, 0.3F)) add_noise(small, random.uniform(1.0F, 6.0F), random);
  if (chance(random, 0.7F)) compress(small, random.uniform(30, 90));
  cv::resize(small, picture, picture.size(), 0, 0, cv::INTER_LINEAR);
}

}  // namespace

void defocus(cv::Mat& picture, float sigma) {
  if (sigma <= 0) return;
  // GaussianBlur's fixed-point path for 8 bits takes up to five times as long.
  const cv::Mat kernel = cv::getGaussianKernel(cvRound(6 * sigma + 1) | 1, sigma, CV_32F);
  cv::sepFilter2D(picture.clone(), picture, -1, kernel, kernel);
}

void motion_blur(cv::Mat& picture, float length, float radians) {
  const int reach = static_cast<int>(std::ceil(length / 2));
  cv::Mat_<float> kernel = cv::Mat_<float>::zeros(2 * reach + 1, 2 * reach + 1);
  const int steps = 4 * reach + 1;
  for (int i = 0; i < steps; ++i) {
    const float along =
        length * ((static_cast<float>(i) + 0.5F) / static_cast<float>(steps) - 0.5F);
    kernel(reach + cvRound(along * std::sin(radians)),
           reach + cvRound(along * std::cos(radians))) += 1.0F / static_cast<float>(steps);
  }
  cv::filter2D(picture, picture, -1, kernel);
}

void add_noise(cv::Mat& picture, float sigma, cv::RNG& random) {
  // Drawing fresh normal values would cost more than all the other steps together.
  constexpr int kPool = 1 << 16;
  static const cv::Mat_<float> pool = [] {
    cv::Mat_<float> values(1, 2 * kPool);
    cv::RNG(1).fill(values, cv::RNG::NORMAL, 0, 1);
    return values;
  }();
  CV_Assert(picture.cols <= kPool);
  for (int y = 0; y < picture.rows; ++y) {
    const float* noise = &pool(random.uniform(0, kPool));
    uint8_t* row = picture.ptr(y);
    for (int x = 0; x < picture.cols; ++x) {
      row[x] = cv::saturate_cast<uint8_t>(static_cast<float>(row[x]) + sigma * noise[x]);
    }
  }
}

void compress(cv::Mat& picture, int jpeg_quality) {
  decode_jpeg(encode_jpeg(picture, jpeg_quality)).copyTo(picture);
}

void degrade_at_random(cv::Mat& picture, float share, float worst_sigma, cv::RNG& random) {
  if (chance(random, 0.6F)) expose(picture, random);
  if (chance(random, share)) {
    const float amount = random.uniform(0.0F, 1.0F);
    const float sigma = 0.4F + (worst_sigma - 0.4F) * amount * std::sqrt(amount);
    const float kind = random.uniform(0.0F, 1.0F);
    if (kind < 0.45F) {
      defocus(picture, sigma);
    } else if (kind < 0.57F) {
      motion_blur(picture, std::min(1 + 3 * sigma, 10.0F),
                  random.uniform(0.0F, std::numbers::pi_v<float>));
    } else {
      lower_resolution(picture, 0.9F + 0.8F * sigma, random);
    }
  }
  if (chance(random, 0.2F)) add_noise(picture, random.uniform(0.5F, 6.0F), random);
}

}  // namespace agelens
