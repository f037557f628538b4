// The only file that knows oneDNN, versions 2 and 3.
#include "nn/runner.hpp"

#include <omp.h>

#include <algorithm>
#include <cstring>
#include <dnnl.hpp>
#include <list>
#include <mutex>
#include <opencv2/core.hpp>
#include <string_view>

#include "image/luma.hpp"

namespace agelens::nn {
namespace {

using Desc = dnnl::memory::desc;
using Type = dnnl::memory::data_type;
using Tag = dnnl::memory::format_tag;
using Convolution = dnnl::convolution_forward;

constexpr size_t kMaxPlans = 48;

/// Idle OpenMP workers spin, at a hundred times the cost of these small convolutions. The setting
/// belongs to the host's thread, so it is put back.
class OneThread {
 public:
  OneThread() { omp_set_num_threads(1); }
  ~OneThread() { omp_set_num_threads(before_); }
  OneThread(const OneThread&) = delete;
  OneThread& operator=(const OneThread&) = delete;

 private:
  int before_ = omp_get_max_threads();
};

Desc map_desc(cv::Size size, int channels, Type type) {
  return {{1, channels, size.height, size.width}, type, Tag::nhwc};
}

Desc vector_desc(int length) {
  return {{length}, Type::f32, Tag::x};
}

/// What turns a layer's integer sums into steps of its output.
struct Rescaling {
  std::vector<float> scales;
  std::vector<float> biases;
};

Rescaling rescaling_of(const Network& network, const Layer& layer) {
  Rescaling rescaling;
  for (int i = 0; i < layer.wiring.outputs; ++i) {
    const float scale = network.input_scale_of(layer.wiring) * layer.weight_scales.at<float>(i);
    float bias = layer.biases.at<float>(i);
    if (layer.wiring.source == kNone) {  // Pixels go in as they are, so the bias centres them.
      bias -= scale * kOutside * static_cast<float>(cv::sum(layer.weights.row(i))[0]);
    }
    rescaling.scales.push_back(scale / layer.output_scale);
    // Version 2 adds the bias before it scales, version 3 after.
    rescaling.biases.push_back(bias / (DNNL_VERSION_MAJOR < 3 ? scale : layer.output_scale));
  }
  return rescaling;
}

/// oneDNN's first choice, "brgconv", is many pieces of code for each layer, which a decoder pushes
/// out of the caches between frames. Its "jit" kernels are one piece, and as fast when warm.
template <class... Description>
Convolution::primitive_desc most_compact(const Description&... description) {
  Convolution::primitive_desc choice(description...);
  while (!std::string_view(choice.impl_info_str()).starts_with("jit")) {
    if (!choice.next_impl()) return {description...};
  }
  return choice;
}

Convolution::primitive_desc describe(const Network& network, const Layer& layer,
                                     [[maybe_unused]] const Rescaling& rescaling, const Desc& in,
                                     const Desc& out, const dnnl::engine& cpu) {
  const Wiring& wiring = layer.wiring;
  dnnl::post_ops after;  // Saturation to unsigned bytes is the ReLU.
  if (wiring.skip != kNone) {
    after.append_sum(network.layers[wiring.skip].output_scale / layer.output_scale);
  }
  dnnl::primitive_attr attributes;
  attributes.set_post_ops(after);
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);  // Lets any thread execute.
  const Desc weights({wiring.outputs, network.inputs_of(wiring), wiring.kernel, wiring.kernel},
                     Type::s8, Tag::any);
  const dnnl::memory::dims stride = {wiring.stride, wiring.stride};
  const dnnl::memory::dims padding = {wiring.padding, wiring.padding};
  const auto kind = dnnl::prop_kind::forward_inference;
  const auto direct = dnnl::algorithm::convolution_direct;
  const Desc biases = vector_desc(wiring.outputs);
#if DNNL_VERSION_MAJOR < 3
  attributes.set_output_scales(1 << 1, rescaling.scales);
  return most_compact(
      Convolution::desc(kind, direct, in, weights, biases, out, stride, padding, padding),
      attributes, cpu);
#else
  attributes.set_scales_mask(DNNL_ARG_WEIGHTS, 1 << 0);
  return most_compact(cpu, kind, direct, in, weights, biases, out, stride, padding, padding,
                      attributes);
#endif
}

/// Copies a skipped layer to where the convolution adds to it, doubling it if it is smaller.
void copy_skip(const uint8_t* from, cv::Size from_size, cv::Size size, ptrdiff_t channels,
               uint8_t* to) {
  const ptrdiff_t row = size.width * channels;
  if (from_size == size) {
    std::memcpy(to, from, row * size.height);
    return;
  }
  for (int y = 0; y < from_size.height; ++y, to += 2 * row) {
    for (ptrdiff_t x = 0; x < from_size.width; ++x, from += channels) {
      std::memcpy(to + 2 * x * channels, from, channels);
      std::memcpy(to + (2 * x + 1) * channels, from, channels);
    }
    std::memcpy(to + row, to, row);
  }
}

struct Step {
  Convolution convolution;
  std::vector<dnnl::memory> held;
  std::vector<dnnl_exec_arg_t> arguments;
  uint8_t* output = nullptr;

  void bind(int role, const dnnl::memory& memory) {
    held.push_back(memory);
    arguments.push_back({role, memory.get()});
  }
};

/// The primitives for one size of picture.
struct Plan {
  cv::Size picture;
  std::vector<cv::Size> sizes;
  std::vector<Step> steps;
};

size_t aligned(size_t bytes) {
  return cv::alignSize(bytes + 1, 64);
}

}  // namespace

struct Engine::Weights {
  dnnl::engine cpu{dnnl::engine::kind::cpu, 0};
  std::vector<Rescaling> rescalings;
  std::mutex mutex;
  std::vector<std::vector<dnnl::memory>> layouts;  ///< For each layer, those asked for so far.

  dnnl::memory laid_out(const Network& network, size_t index, const Desc& wanted) {
    const std::scoped_lock lock(mutex);
    for (const dnnl::memory& memory : layouts[index]) {
      if (memory.get_desc() == wanted) return memory;
    }
    const Layer& layer = network.layers[index];
    const Wiring& wiring = layer.wiring;
    dnnl::memory plain({{wiring.outputs, network.inputs_of(wiring), wiring.kernel, wiring.kernel},
                        Type::s8,
                        Tag::ohwi},
                       cpu, layer.weights.data);
    dnnl::memory memory(wanted, cpu);
    dnnl::stream stream(cpu);
    dnnl::reorder(plain, memory).execute(stream, plain, memory);
    stream.wait();
    return layouts[index].emplace_back(memory);
  }
};

Engine::Engine(Network network)
    : network_(std::move(network)), weights_(std::make_unique<Weights>()) {
  for (const Layer& layer : network_.layers) {
    weights_->rescalings.push_back(rescaling_of(network_, layer));
  }
  weights_->layouts.resize(network_.layers.size());
}

Engine::~Engine() = default;

struct Runner::State {
  std::shared_ptr<const Engine> engine;
  dnnl::stream stream;
  cv::Mat arena;          ///< The packed picture, each layer's output, then scratch; for all plans.
  std::list<Plan> plans;  ///< Most recently used first.

  Plan& plan_for(cv::Size picture) {
    const auto found = std::ranges::find(plans, picture, &Plan::picture);
    if (found != plans.end()) {
      plans.splice(plans.begin(), plans, found);
    } else {
      plans.push_front(make_plan(picture));
      if (plans.size() > kMaxPlans) plans.pop_back();
    }
    return plans.front();
  }

  Plan make_plan(cv::Size picture) {
    const Network& network = engine->network();
    Engine::Weights& weights = *engine->weights_;
    Plan plan{picture, network.sizes(picture), {}};

    // Slot 0 is the packed picture, and slot i + 1 the output of layer i.
    std::vector<Desc> slots = {
        map_desc(network.packing.blocks(picture), network.packing.channels(), Type::u8)};
    std::vector<size_t> offsets = {0, aligned(slots[0].get_size())};
    std::vector<Convolution::primitive_desc> descriptions;
    size_t scratch = 0;
    for (size_t i = 0; i < network.layers.size(); ++i) {
      const Layer& layer = network.layers[i];
      const Type type = i + 1 == network.layers.size() ? Type::f32 : Type::u8;
      slots.push_back(map_desc(plan.sizes[i], layer.wiring.outputs, type));
      offsets.push_back(offsets.back() + aligned(slots.back().get_size()));
      descriptions.push_back(describe(network, layer, weights.rescalings[i],
                                      slots[layer.wiring.source + 1], slots.back(), weights.cpu));
      scratch = std::max(scratch, descriptions.back().scratchpad_desc().get_size());
    }
    if (const size_t needed = offsets.back() + aligned(scratch); needed > arena.total()) {
      plans.clear();  // They point into the old arena.
      arena = cv::Mat::zeros(static_cast<int>(needed / 64), 64, CV_8U);
    }

    for (size_t i = 0; i < network.layers.size(); ++i) {
      const Wiring& wiring = network.layers[i].wiring;
      Rescaling& rescaling = weights.rescalings[i];
      const size_t source = wiring.source + 1;
      const Desc each_output = vector_desc(wiring.outputs);
      Step step{Convolution(descriptions[i]), {}, {}, arena.data + offsets[i + 1]};
      step.bind(DNNL_ARG_SRC, {slots[source], weights.cpu, arena.data + offsets[source]});
      step.bind(DNNL_ARG_DST, {slots[i + 1], weights.cpu, step.output});
      step.bind(DNNL_ARG_WEIGHTS, weights.laid_out(network, i, descriptions[i].weights_desc()));
      step.bind(DNNL_ARG_BIAS, {each_output, weights.cpu, rescaling.biases.data()});
      step.bind(DNNL_ARG_SCRATCHPAD,
                {descriptions[i].scratchpad_desc(), weights.cpu, arena.data + offsets.back()});
#if DNNL_VERSION_MAJOR >= 3
      step.bind(DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS,
                {each_output, weights.cpu, rescaling.scales.data()});
#endif
      plan.steps.push_back(std::move(step));
    }
    return plan;
  }
};

Runner::Runner(std::shared_ptr<const Engine> engine) : state_(std::make_unique<State>()) {
  state_->stream = dnnl::stream(engine->weights_->cpu);
  state_->engine = std::move(engine);
}

Runner::~Runner() = default;

void Runner::prepare(cv::Size size) {
  const OneThread one_thread;
  state_->plan_for(size);
}

cv::Mat Runner::run(const cv::Mat& picture, cv::Size size) {
  CV_Assert(picture.type() == CV_8U && picture.cols <= size.width && picture.rows <= size.height);
  const OneThread one_thread;
  const Network& network = state_->engine->network();
  const Plan& plan = state_->plan_for(size);
  network.packing.pack(picture, size, state_->arena.data);
  for (size_t i = 0; i < plan.steps.size(); ++i) {
    const Step& step = plan.steps[i];
    if (const Wiring& wiring = network.layers[i].wiring; wiring.skip != kNone) {
      copy_skip(plan.steps[wiring.skip].output, plan.sizes[wiring.skip], plan.sizes[i],
                wiring.outputs, step.output);
    }
    // The C call spares the map and vector that the C++ one builds each time.
    dnnl::error::wrap_c_api(
        dnnl_primitive_execute(step.convolution.get(), state_->stream.get(),
                               static_cast<int>(step.arguments.size()), step.arguments.data()),
        "a convolution failed");
  }
  state_->stream.wait();
  return {plan.sizes.back(), CV_32FC(network.layers.back().wiring.outputs),
          plan.steps.back().output};
}

cv::Mat Runner::activations(int layer) const {
  const Plan& plan = state_->plans.front();
  return {plan.sizes.at(layer), CV_8UC(state_->engine->network().layers[layer].wiring.outputs),
          plan.steps[layer].output};
}

}  // namespace agelens::nn
