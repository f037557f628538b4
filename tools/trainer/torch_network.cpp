#include "torch_network.hpp"

#include <string>

#include "estimate/network_model.hpp"

namespace agelens::trainer {
namespace {

cv::Mat to_mat(const torch::Tensor& tensor, int rows, int type) {
  const torch::Tensor dense = tensor.contiguous();
  return cv::Mat(rows, static_cast<int>(dense.numel()) / rows, type, dense.data_ptr()).clone();
}

}  // namespace

torch::ScalarType working_type() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512bf16")) return torch::kBFloat16;
#endif
  return torch::kFloat;
}

TorchNetwork::TorchNetwork(Design design) : design_(std::move(design)) {
  for (const nn::Wiring& wiring : design_.wirings) {
    const std::string index = std::to_string(convolutions_.size());
    const bool last = &wiring == &design_.wirings.back();
    const int inputs = wiring.source == nn::kNone ? design_.packing.channels()
                                                  : design_.wirings[wiring.source].outputs;
    const auto options = torch::nn::Conv2dOptions(inputs, wiring.outputs, wiring.kernel).bias(last);
    convolutions_.push_back(register_module("convolution" + index, torch::nn::Conv2d(options)));
    if (last) break;
    normalisations_.push_back(
        register_module("normalisation" + index, torch::nn::BatchNorm2d(wiring.outputs)));
  }
  source_shifts = register_parameter("source_shifts",
                                     torch::zeros({age_target::kSources - 1, NetworkModel::kAges}));
  const torch::NoGradGuard no_gradients;
  convolutions_.back()->weight *= 0.1;
  convolutions_.back()->bias.zero_();
  if (design_.loss == Loss::kFinder) convolutions_.back()->bias[0] = -4;  // Faces are rare.
}

std::vector<torch::Tensor> TorchNetwork::forward(const torch::Tensor& packed) {
  const torch::ScalarType type = working_type();
  const torch::Tensor input = packed.to(type).sub_(128).mul_(nn::kInputScale).permute({0, 3, 1, 2});
  std::vector<torch::Tensor> outputs;
  for (size_t i = 0; i < normalisations_.size(); ++i) {
    const nn::Wiring& wiring = design_.wirings[i];
    const torch::Tensor weight =
        convolutions_[i]->weight.to(type, false, false, torch::MemoryFormat::ChannelsLast);
    torch::Tensor sum = normalisations_[i](
        torch::conv2d(wiring.source == nn::kNone ? input : outputs[wiring.source], weight, {},
                      wiring.stride, wiring.padding));
    if (wiring.skip != nn::kNone) {
      const torch::Tensor& skip = outputs[wiring.skip];
      sum += skip.size(2) == sum.size(2)
                 ? skip
                 : torch::upsample_nearest2d(skip, {sum.size(2), sum.size(3)});
    }
    outputs.push_back(sum.relu_());
  }
  const torch::Tensor features = outputs.back().permute({0, 2, 3, 1}).to(torch::kFloat);
  outputs.push_back(
      torch::linear(features, convolutions_.back()->weight.flatten(1), convolutions_.back()->bias));
  return outputs;
}

nn::Network TorchNetwork::quantised(const torch::Tensor& packed) {
  const torch::NoGradGuard no_gradients;
  eval();
  const std::vector<torch::Tensor> outputs = forward(packed);
  nn::Network network{design_.packing, {}};
  for (size_t i = 0; i < convolutions_.size(); ++i) {
    torch::Tensor weights = convolutions_[i]->weight.permute({0, 2, 3, 1}).flatten(1);
    torch::Tensor biases = convolutions_[i]->bias;
    float output_scale = 1;
    if (i < normalisations_.size()) {
      const auto& norm = normalisations_[i];
      const torch::Tensor gain = norm->weight / (norm->running_var + norm->options.eps()).sqrt();
      weights = weights * gain.unsqueeze(1);
      biases = norm->bias - norm->running_mean * gain;
      // The rarest peaks are clipped, which leaves more steps for everything else.
      const torch::Tensor peaks = outputs[i].to(torch::kFloat).flatten(1).amax(1);
      output_scale = std::max(peaks.quantile(0.99).item<float>(), 1e-3F) / 255;
    }
    const torch::Tensor scales = weights.abs().amax(1).clamp_min(1e-8) / nn::kMaxWeight;
    const nn::Wiring& wiring = design_.wirings[i];
    network.layers.push_back(
        {wiring,
         to_mat((weights / scales.unsqueeze(1)).round().to(torch::kInt8), wiring.outputs, CV_8S),
         to_mat(scales, 1, CV_32F), to_mat(biases, 1, CV_32F), output_scale});
  }
  return network;
}

}  // namespace agelens::trainer
