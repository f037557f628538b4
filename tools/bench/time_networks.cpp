// agelens-time-networks: each shipped network's time on this core, and its share of the core's
// int8 peak, which is taken as the rate of a large, cache-resident convolution.
#include <fmt/core.h>

#include <ctime>
#include <functional>
#include <limits>
#include <opencv2/core.hpp>

#include "detect/pyramid.hpp"
#include "detect/refiner.hpp"
#include "model/model_file.hpp"
#include "model/store.hpp"
#include "track/appearance.hpp"

namespace {

using namespace agelens;

/// The best of several rounds, in microseconds of CPU.
double time_of(const std::function<void()>& work) {
  constexpr int kRepeats = 20;
  double best = std::numeric_limits<double>::max();
  for (int round = 0; round < 15; ++round) {
    const std::clock_t start = std::clock();
    for (int i = 0; i < kRepeats; ++i) work();
    best =
        std::min(best, 1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / kRepeats);
  }
  return best;
}

cv::Mat noise(cv::Size size) {
  cv::Mat picture(size, CV_8U);
  cv::randu(picture, 0, 256);
  return picture;
}

double time_network(const nn::Network& network, cv::Size size) {
  nn::Runner runner(std::make_shared<nn::Engine>(network));
  const cv::Mat picture = noise(size);
  return time_of([&] { runner.run(picture); });
}

/// Multiply-adds a microsecond.
double peak_rate() {
  nn::Network network{{4, 4}, {}};
  for (int i = 0; i < 6; ++i) {
    const nn::Wiring wiring{.outputs = 128, .padding = i == 0 ? 0 : 1, .source = i - 1};
    network.layers.push_back({wiring, cv::Mat::ones(128, 9 * network.inputs_of(wiring), CV_8S),
                              cv::Mat::ones(1, 128, CV_32F), cv::Mat::zeros(1, 128, CV_32F)});
  }
  const cv::Size size(112, 112);
  return network.multiply_adds(size) / time_network(network, size);
}

void run() {
  const double peak = peak_rate();
  fmt::print(
      "| Step | M multiply-adds | µs | Share of the peak ({:.0f} G/s) |\n|---|---|---|---|\n",
      peak / 1e3);
  const auto row = [&](const std::string& kind, const std::string& suffix, cv::Size size) {
    const ModelFile file = read_model(locate_model("default", suffix), kind);
    if (size.empty()) size = {file.info.at("side"), file.info.at("side")};
    const nn::Network network = nn::Network::from(file);
    const double micros = time_network(network, size);
    const double work = network.multiply_adds(size);
    fmt::print("| {} network, {}×{} | {:.1f} | {:.0f} | {:.0f}% |\n", kind, size.width, size.height,
               work / 1e6, micros, 100 * work / micros / peak);
  };
  row("finder", ".finder.agm", {640, 384});
  row("refiner", ".refiner.agm", {kRefiner.side, kRefiner.side});
  row("verifier", ".verifier.agm", {kVerifier.side, kVerifier.side});
  row("age", ".agm", {});

  const cv::Mat frame = noise({1920, 1080});
  const cv::Rect2f face(800, 400, 96, 120);
  Pyramid pyramid;
  pyramid.shape(frame.size(), 40);
  cv::Mat patch(kRefiner.side, kRefiner.side, CV_8U);
  const auto step = [](const char* name, const std::function<void()>& work) {
    fmt::print("| {} | | {:.1f} | |\n", name, time_of(work));
  };
  step("shrinking a 1080p frame", [&] { pyramid.update(Luma::of(frame)); });
  step("the refiner's crop of a 120 px face", [&] {
    crop(Luma::of(frame), kRefiner.around(face), patch);
    normalise(patch);
  });
  step("its appearance", [&] { static_cast<void>(Appearance(Luma::of(frame), face)); });
}

}  // namespace

int main() {
  try {
    run();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "agelens-time-networks: %s\n", error.what());
    return 1;
  }
}
