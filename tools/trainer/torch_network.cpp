#include "torch_network.hpp"

#include <string>

#include "base/error.hpp"
#include "estimate/network_model.hpp"

namespace agelens::trainer {
namespace {

cv::Mat to_mat(const torch::Tensor& tensor, int rows, int type) {
  const torch::Tensor dense = tensor.contiguous();
  return cv::Mat(rows, static_cast<int>(dense.numel()) / rows, type, dense.data_ptr()).clone();
}

torch::Tensor to_tensor(const cv::Mat& mat) {
  cv::Mat floats;
  mat.convertTo(floats, CV_32F);
  return torch::from_blob(floats.data, {floats.rows, floats.cols}).clone();
}

/// The second moments of what a layer's kernel sees, ordered as its weights are.
torch::Tensor moments_of(const torch::Tensor& inputs, const nn::Wiring& wiring) {
  constexpr int64_t kWindows = 30000;
  const int64_t samples = std::max<int64_t>(64, kWindows / (inputs.size(2) * inputs.size(3)));
  const torch::Tensor windows =
      torch::constant_pad_nd(inputs.slice(0, 0, samples).to(torch::kFloat),
                             std::vector<int64_t>(4, wiring.padding))
          .unfold(2, wiring.kernel, wiring.stride)
          .unfold(3, wiring.kernel, wiring.stride)
          .permute({0, 2, 3, 4, 5, 1})
          .flatten(3)
          .flatten(0, 2);
  return windows.t().mm(windows).to(torch::kDouble);
}

/// Rounds weights one input at a time, and lets those not yet rounded make up for the error (GPTQ,
/// Frantar et al., 2022). Plain rounding to seven bits shifts some layers by a tenth.
torch::Tensor rounded(const torch::Tensor& weights, const torch::Tensor& moments) {
  const int64_t count = weights.size(1);
  const torch::Tensor damped = moments + torch::eye(count) * (0.01 * moments.diag().mean() + 1e-9);
  const torch::Tensor spread =
      torch::linalg_cholesky(torch::linalg_inv(damped)).t().to(torch::kFloat);
  torch::Tensor columns = weights.t().clone(torch::MemoryFormat::Contiguous);
  for (int64_t i = 0; i < count; ++i) {
    const torch::Tensor whole = columns[i].round().clamp(-nn::kMaxWeight, nn::kMaxWeight);
    const torch::Tensor error = (columns[i] - whole) / spread[i][i];
    columns.slice(0, i + 1) -= spread[i].slice(0, i + 1).unsqueeze(1) * error;
    columns[i] = whole;
  }
  return columns.t().to(torch::kInt8);
}

torch::Tensor centred(const torch::Tensor& packed) {
  return packed.to(working_type()).sub_(128).mul_(nn::kInputScale).permute({0, 3, 1, 2});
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
  const torch::Tensor input = centred(packed);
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

void TorchNetwork::adopt(const nn::Network& network, const torch::Tensor& packed) {
  // About where weight decay holds the weights, so that a rate means what it does in a long run.
  constexpr double kSettledWeight = 0.07;
  if (!std::ranges::equal(network.layers, design_.wirings, {}, &nn::Layer::wiring))
    throw Error("the model to start from is another network");
  const torch::NoGradGuard no_gradients;
  eval();
  for (size_t i = 0; i < convolutions_.size(); ++i) {
    const auto& [wiring, steps, scales, biases, output_scale] = network.layers[i];
    const torch::Tensor weights =
        (to_tensor(steps) * to_tensor(scales).t())
            .view({wiring.outputs, wiring.kernel, wiring.kernel, network.inputs_of(wiring)})
            .permute({0, 3, 1, 2});
    if (i == normalisations_.size()) {
      convolutions_[i]->weight.copy_(weights);
      convolutions_[i]->bias.copy_(to_tensor(biases)[0]);
      break;
    }
    const torch::Tensor gain = weights.square().mean({1, 2, 3}).sqrt() / kSettledWeight + 1e-9;
    convolutions_[i]->weight.copy_(weights / gain.view({-1, 1, 1, 1}));
    const torch::Tensor inputs =
        wiring.source == nn::kNone ? centred(packed) : forward(packed)[wiring.source];
    const torch::Tensor sums = torch::conv2d(inputs.to(torch::kFloat), convolutions_[i]->weight, {},
                                             wiring.stride, wiring.padding);
    auto& norm = normalisations_[i];
    norm->running_mean.copy_(sums.mean({0, 2, 3}));
    norm->running_var.copy_(sums.var({0, 2, 3}));
    norm->weight.copy_(gain * (norm->running_var + norm->options.eps()).sqrt());
    norm->bias.copy_(gain * norm->running_mean + to_tensor(biases)[0]);
  }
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
    const torch::Tensor moments =
        moments_of(wiring.source == nn::kNone ? centred(packed) : outputs[wiring.source], wiring);
    network.layers.push_back(
        {wiring, to_mat(rounded(weights / scales.unsqueeze(1), moments), wiring.outputs, CV_8S),
         to_mat(scales, 1, CV_32F), to_mat(biases, 1, CV_32F), output_scale});
  }
  return network;
}

}  // namespace agelens::trainer
