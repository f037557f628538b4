#include "nn/reference.hpp"

#include <algorithm>

#include "image/luma.hpp"

namespace agelens::nn {
namespace {

cv::Mat packed(const Packing& packing, const cv::Mat& picture) {
  cv::Mat map(packing.blocks(picture.size()), CV_32FC(packing.channels()));
  const cv::Rect inside({}, picture.size());
  for (int y = 0; y < map.rows * packing.block; ++y) {
    for (int x = 0; x < map.cols * packing.block; ++x) {
      const cv::Point at(x - packing.margin, y - packing.margin);
      const int grey = inside.contains(at) ? picture.at<uint8_t>(at) : kOutside;
      map.ptr<float>(y / packing.block,
                     x / packing.block)[y % packing.block * packing.block + x % packing.block] =
          static_cast<float>(grey - kOutside) * kInputScale;
    }
  }
  return map;
}

float convolve(const Layer& layer, const cv::Mat& in, cv::Point at, int output) {
  const Wiring& wiring = layer.wiring;
  const int channels = in.channels();
  const auto* weights = layer.weights.ptr<int8_t>(output);
  float sum = 0;
  for (int tap = 0; tap < wiring.kernel * wiring.kernel; ++tap, weights += channels) {
    const int x = at.x * wiring.stride - wiring.padding + tap % wiring.kernel;
    const int y = at.y * wiring.stride - wiring.padding + tap / wiring.kernel;
    if (x < 0 || y < 0 || x >= in.cols || y >= in.rows) continue;
    const auto* values = in.ptr<float>(y, x);
    for (int c = 0; c < channels; ++c) sum += values[c] * static_cast<float>(weights[c]);
  }
  return sum * layer.weight_scales.at<float>(output) + layer.biases.at<float>(output);
}

}  // namespace

cv::Mat run_reference(const Network& network, const cv::Mat& picture) {
  const std::vector<cv::Size> sizes = network.sizes(picture.size());
  std::vector<cv::Mat> maps = {packed(network.packing, picture)};  // Then each layer's.
  for (size_t i = 0; i < network.layers.size(); ++i) {
    const Layer& layer = network.layers[i];
    const Wiring& wiring = layer.wiring;
    cv::Mat out(sizes[i], CV_32FC(wiring.outputs));
    for (int y = 0; y < out.rows; ++y) {
      for (int x = 0; x < out.cols; ++x) {
        for (int output = 0; output < wiring.outputs; ++output) {
          float value = convolve(layer, maps[wiring.source + 1], {x, y}, output);
          if (wiring.skip != kNone) {
            const cv::Mat& skip = maps[wiring.skip + 1];
            value += skip.ptr<float>(y * skip.rows / out.rows, x * skip.cols / out.cols)[output];
          }
          const bool last = i + 1 == network.layers.size();
          out.ptr<float>(y, x)[output] =
              last ? value : std::clamp(value, 0.0F, 255 * layer.output_scale);
        }
      }
    }
    maps.push_back(out);
  }
  return maps.back();
}

}  // namespace agelens::nn
