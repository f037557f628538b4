#pragma once

#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

namespace agelens {
struct ModelFile;
}

namespace agelens::nn {

/// Larger weights would saturate the 16-bit sums of oneDNN's AVX2 kernels.
inline constexpr int kMaxWeight = 63;
/// A network sees (pixel - 128) * kInputScale.
inline constexpr float kInputScale = 1.0F / 64;
inline constexpr int kNone = -1;

/// A convolution and how it is wired. A dense layer is one whose kernel covers its input.
struct Wiring {
  int outputs = 0;
  int kernel = 3;
  int stride = 1;
  int padding = 1;
  int source = kNone;  ///< The layer that it reads; kNone is the packed picture.
  int skip = kNone;    ///< A layer added before the ReLU, doubled in size if it is smaller.

  bool operator==(const Wiring&) const = default;
};

/// Every layer but the last ends in a ReLU and is stored as bytes; the last gives floats.
struct Layer {
  Wiring wiring;
  cv::Mat weights;         ///< int8, a row an output, ordered by kernel row, column and input.
  cv::Mat weight_scales;   ///< float, one row.
  cv::Mat biases;          ///< float, one row.
  float output_scale = 1;  ///< The value of one step of the output.
};

/// How a grey picture enters a network: padded, then cut into blocks whose pixels become channels.
/// Convolutions over one channel would leave most of a vector unit idle.
struct Packing {
  int block = 4;
  int margin = 0;  ///< Pixels of mid-grey on each side.

  [[nodiscard]] int channels() const { return block * block; }
  [[nodiscard]] cv::Size blocks(cv::Size picture) const {
    return {(picture.width + 2 * margin) / block, (picture.height + 2 * margin) / block};
  }
  /// Writes blocks(size).area() * channels() bytes. `picture` sits at the top left of `size`.
  void pack(const cv::Mat& picture, cv::Size size, uint8_t* out) const;
};

/// The description and weights of a quantised convolutional network.
struct Network {
  Packing packing;
  std::vector<Layer> layers;

  [[nodiscard]] int inputs_of(const Wiring& wiring) const {
    return wiring.source == kNone ? packing.channels() : layers[wiring.source].wiring.outputs;
  }
  [[nodiscard]] float input_scale_of(const Wiring& wiring) const {
    return wiring.source == kNone ? kInputScale : layers[wiring.source].output_scale;
  }
  /// The size of each layer's output for a picture. Throws Error if the picture does not fit.
  [[nodiscard]] std::vector<cv::Size> sizes(cv::Size picture) const;
  /// Throws Error unless a picture of that size gives a map of that size and depth, at a
  /// bearable cost.
  void expect(cv::Size picture, cv::Size map, int channels) const;
  [[nodiscard]] double multiply_adds(cv::Size picture) const;

  /// A `prefix` to its names lets a file hold several networks.
  void store(ModelFile& file, const std::string& prefix = "") const;
  /// Throws unless the wiring, the arrays and the weights' range are sound.
  static Network from(const ModelFile& file, const std::string& prefix = "");
};

}  // namespace agelens::nn
