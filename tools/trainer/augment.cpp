#include "augment.hpp"

#include <numbers>
#include <opencv2/imgproc.hpp>

#include "learn/degrade.hpp"
#include "photos.hpp"

namespace agelens::trainer {

Placement perturbed(Placement place, cv::Size size, float stretch, cv::RNG& random) {
  const cv::Point2f middle = cv::Point2f(cv::Point(size)) / 2;
  const cv::Point2f centre = place.to_frame(middle);
  const float factor = std::exp(normal(random, stretch / 2));
  place.across *= factor;
  place.down /= factor;
  place.origin += centre - place.to_frame(middle);
  return chance(random, 0.5F) ? place.mirrored(size.width) : place;
}

void shade(cv::Mat& patch, cv::RNG& random) {
  cv::Mat_<float> light(3, random.uniform(2, 6));
  for (int x = 0; x < light.cols; ++x) {
    const float column = log_uniform(random, 0.35F, 1.1F);
    for (int y = 0; y < light.rows; ++y) light(y, x) = column * random.uniform(0.8F, 1.1F);
  }
  cv::resize(light, light, patch.size());
  cv::multiply(patch, light, patch, 1, CV_8U);
}

void backlight(cv::Mat& patch, cv::RNG& random) {
  const auto side = static_cast<float>(patch.cols);
  const cv::Point2f centre(side * (0.5F + normal(random, 0.07F)), side * 0.45F);
  const cv::Size2f head(side * random.uniform(0.62F, 0.95F), side * random.uniform(1.2F, 1.8F));
  cv::Mat window = cv::Mat::zeros(patch.size(), CV_32F);
  const cv::Point2f shift(side * random.uniform(-0.8F, 0.8F), -side * random.uniform(0.0F, 0.4F));
  cv::rectangle(window, cv::Rect2f(shift, cv::Size2f(side, side)), 1, cv::FILLED);
  cv::ellipse(window, {centre, head, 0}, 0, cv::FILLED);
  cv::blur(window, window, cv::Size(1, 1) * random.uniform(1, 6));
  const cv::Mat sky(patch.size(), CV_8U, cv::Scalar(random.uniform(160, 256)));
  cv::blendLinear(sky, patch * log_uniform(random, 0.15F, 0.7F), window, 1 - window, patch);
}

void darken(cv::Mat& patch, cv::RNG& random) {
  patch.convertTo(patch, CV_8U, log_uniform(random, 0.12F, 0.5F), random.uniform(0, 20));
  if (chance(random, 0.5F)) add_noise(patch, random.uniform(0.5F, 2.5F), random);
  compress(patch, random.uniform(45, 92));
  defocus(patch, random.uniform(0.3F, 0.9F));  // The decoder's deblocking.
}

void cover(cv::Mat& patch, cv::RNG& random) {
  const cv::Size2f size(random.uniform(0.17F, 0.5F) * static_cast<float>(patch.cols),
                        random.uniform(0.17F, 0.5F) * static_cast<float>(patch.rows));
  const cv::Rect part(box_around(anywhere(patch.size(), random), size));
  patch(part & cv::Rect({}, patch.size())).setTo(random.uniform(30, 200));
}

void splice(cv::Mat& patch, const cv::Mat& other, cv::RNG& random) {
  const auto side = static_cast<float>(patch.cols);
  const cv::Point2f through(side * random.uniform(0.35F, 0.65F), side * random.uniform(0.3F, 0.7F));
  const float turn = random.uniform(0.0F, 2 * std::numbers::pi_v<float>);
  const cv::Point2f slope = cv::Point2f(std::cos(turn), std::sin(turn)) / (0.2F * side);
  cv::Mat_<float> share(patch.size());
  for (int y = 0; y < share.rows; ++y) {
    for (int x = 0; x < share.cols; ++x)
      share(y, x) =
          std::clamp(0.5F + slope.dot(cv::Point2f(cv::Point(x, y)) - through), 0.0F, 1.0F);
  }
  const cv::Rect middle(patch.cols / 4, patch.rows / 4, patch.cols / 2, patch.rows / 2);
  const double gain = (cv::mean(patch(middle))[0] + 1) / (cv::mean(other(middle))[0] + 1);
  cv::blendLinear(other * gain, patch, share, 1 - share, patch);
}

void cut_out(cv::Mat& patch, const cv::Rect2f& face, cv::RNG& random) {
  const cv::Size2f size = cv::Size2f(0.9F, 1) * size_of(face) * random.uniform(1.15F, 2.0F);
  cv::Mat kept = cv::Mat::zeros(patch.size(), CV_32F);
  if (chance(random, 0.5F)) {
    cv::ellipse(kept, {centre_of(face), size, 0}, 1, cv::FILLED);
  } else {
    cv::rectangle(kept, box_around(centre_of(face), size), 1, cv::FILLED);
  }
  cv::blur(kept, kept, cv::Size(1, 1) * random.uniform(1, 8));
  const cv::Mat plain(patch.size(), CV_8U, cv::Scalar(random.uniform(0, 256)));
  cv::blendLinear(patch, plain, kept, 1 - kept, patch);
}

float cut_off(cv::Mat& patch, const cv::Rect2f& face, cv::RNG& random) {
  const float kept = random.uniform(0.05F, 1.15F);
  const auto far = static_cast<float>(4 * patch.cols);
  // People leave a picture by its sides or its foot.
  const std::array<cv::Rect2f, 3> beyond = {{{face.x + kept * face.width, 0, far, far},
                                             {face.br().x - kept * face.width - far, 0, far, far},
                                             {0, face.y + kept * face.height, far, far}}};
  patch(cv::Rect(beyond.at(random.uniform(0, 3))) & cv::Rect({}, patch.size())).setTo(kOutside);
  return std::min(kept, 1.0F);
}

}  // namespace agelens::trainer
