#include "nn/network.hpp"

#include <fmt/core.h>

#include <cstring>
#include <opencv2/core.hpp>

#include "base/error.hpp"
#include "image/luma.hpp"
#include "model/model_file.hpp"

namespace agelens::nn {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Wiring, outputs, kernel, stride, padding, source, skip)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Packing, block, margin)

namespace {

constexpr int kMaxLayers = 64;
constexpr int kMaxChannels = CV_CN_MAX;
constexpr double kMostWorkAPixel = 100'000;
constexpr double kMostValuesAPixel = 256;

bool within(int value, int low, int high) {
  return value >= low && value <= high;
}

void check_wiring(const Network& network, const Wiring& wiring) {
  const int last = static_cast<int>(network.layers.size()) - 1;
  const bool reads_picture = wiring.source == kNone;
  if (!within(wiring.outputs, 1, kMaxChannels) || !within(wiring.kernel, 1, 8) ||
      !within(wiring.stride, 1, 2) ||
      !within(wiring.padding, 0, reads_picture ? 0 : (wiring.kernel - 1) / 2) ||
      !within(wiring.source, kNone, last) || !within(wiring.skip, kNone, last) ||
      (wiring.skip != kNone && network.layers[wiring.skip].wiring.outputs != wiring.outputs)) {
    throw Error(fmt::format("layer {} is wired wrongly", last + 1));
  }
}

template <int kBlock>
void scatter(const uint8_t* line, ptrdiff_t blocks, uint8_t* out) {
  for (ptrdiff_t x = 0; x < blocks; ++x)
    std::memcpy(out + x * kBlock * kBlock, line + x * kBlock, kBlock);
}

}  // namespace

void Packing::pack(const cv::Mat& picture, cv::Size size, uint8_t* out) const {
  const cv::Size grid = blocks(size);
  thread_local std::vector<uint8_t> line;
  line.assign(size.width + 2 * margin, kOutside);
  for (int y = 0; y < grid.height * block; ++y) {
    if (within(y - margin, 0, picture.rows - 1)) {
      std::memcpy(&line[margin], picture.ptr(y - margin), picture.cols);
    } else {
      std::memset(&line[margin], kOutside, picture.cols);
    }
    const int start = y / block * grid.width * channels() + y % block * block;
    (block == 2 ? scatter<2> : scatter<4>)(line.data(), grid.width, out + start);
  }
}

std::vector<cv::Size> Network::sizes(cv::Size picture) const {
  std::vector<cv::Size> sizes;
  for (const Layer& layer : layers) {
    const Wiring& wiring = layer.wiring;
    const cv::Size in = wiring.source == kNone ? packing.blocks(picture) : sizes[wiring.source];
    const int trim = wiring.kernel - 2 * wiring.padding;
    const cv::Size out((in.width - trim) / wiring.stride + 1,
                       (in.height - trim) / wiring.stride + 1);
    if (std::min(in.width, in.height) < trim ||
        (wiring.skip != kNone && sizes[wiring.skip] != out && sizes[wiring.skip] * 2 != out)) {
      throw Error("the network does not fit its input");
    }
    sizes.push_back(out);
  }
  return sizes;
}

void Network::expect(cv::Size picture, cv::Size map, int channels) const {
  const std::vector<cv::Size> maps = sizes(picture);
  if (maps.back() != map || layers.back().wiring.outputs != channels) {
    throw Error("the network's output has the wrong shape");
  }
  double values = 0;
  for (size_t i = 0; i < layers.size(); ++i)
    values += 1.0 * maps[i].area() * layers[i].wiring.outputs;
  if (multiply_adds(picture) > kMostWorkAPixel * picture.area() ||
      values > kMostValuesAPixel * picture.area()) {
    throw Error("the network is too costly to run");
  }
}

double Network::multiply_adds(cv::Size picture) const {
  const std::vector<cv::Size> maps = sizes(picture);
  double total = 0;
  for (size_t i = 0; i < layers.size(); ++i) {
    total += static_cast<double>(layers[i].weights.total()) * maps[i].area();
  }
  return total;
}

void Network::store(ModelFile& file, const std::string& prefix) const {
  file.info[prefix + "packing"] = packing;
  nlohmann::json& list = file.info[prefix + "layers"] = nlohmann::json::array();
  for (const Layer& layer : layers) {
    file.arrays[fmt::format("{}{}.weights", prefix, list.size())] = layer.weights;
    file.arrays[fmt::format("{}{}.scales", prefix, list.size())] = layer.weight_scales;
    file.arrays[fmt::format("{}{}.biases", prefix, list.size())] = layer.biases;
    list.push_back(layer.wiring);
    list.back()["output_scale"] = layer.output_scale;
  }
}

Network Network::from(const ModelFile& file, const std::string& prefix) {
  Network network{.packing = file.info.at(prefix + "packing"), .layers = {}};
  const nlohmann::json& list = file.info.at(prefix + "layers");
  if ((network.packing.block != 2 && network.packing.block != 4) ||
      !within(network.packing.margin, 0, 16) || list.empty() || list.size() > kMaxLayers) {
    throw Error("the network's shape is not supported");
  }
  for (const nlohmann::json& entry : list) {
    const size_t index = network.layers.size();
    const Wiring wiring = entry;
    check_wiring(network, wiring);
    const int taps = wiring.kernel * wiring.kernel * network.inputs_of(wiring);
    const Layer layer{
        wiring, file.array(fmt::format("{}{}.weights", prefix, index), CV_8S, wiring.outputs, taps),
        file.array(fmt::format("{}{}.scales", prefix, index), CV_32F, 1, wiring.outputs),
        file.array(fmt::format("{}{}.biases", prefix, index), CV_32F, 1, wiring.outputs),
        entry.at("output_scale")};
    if (cv::norm(layer.weights, cv::NORM_INF) > kMaxWeight) {
      throw Error(fmt::format("layer {} has weights beyond ±{}", index, kMaxWeight));
    }
    if (!(layer.output_scale > 1e-9F && layer.output_scale < 1e6F) ||
        !cv::checkRange(layer.weight_scales, true, nullptr, 1e-20, 1e6) ||
        !cv::checkRange(layer.biases, true, nullptr, -1e6, 1e6)) {
      throw Error(fmt::format("layer {} has scales out of range", index));
    }
    network.layers.push_back(layer);
  }
  if (network.layers.back().wiring.skip != kNone) throw Error("the last layer cannot take a skip");
  return network;
}

}  // namespace agelens::nn
