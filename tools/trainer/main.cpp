// Trains one of the networks. models/README.md has the command for each.
#include <fmt/core.h>
#include <malloc.h>

#include <CLI/CLI.hpp>
#include <cstdio>

#include "detect/refiner.hpp"
#include "estimate/network_model.hpp"
#include "fit.hpp"
#include "model/model_file.hpp"
#include "model/store.hpp"

namespace {

using namespace agelens;
using namespace agelens::trainer;

int run(int argc, char** argv) {
  std::string name;
  std::filesystem::path output;
  std::filesystem::path start;
  std::filesystem::path mirror;
  Sources sources{.sets = {}, .shared = {}, .detector = "default", .teacher = {}};
  Schedule schedule;
  CLI::App app("Trains, quantises and exports one network");
  app.option_defaults()->always_capture_default();
  app.add_option("network", name)
      ->required()
      ->check(CLI::IsMember({"finder", "refiner", "verifier", "age", "open"}));
  app.add_option("-o,--output", output, "The model file to write")->required();
  app.add_option("--sets", sources.sets, "The unpacked large data sets")
      ->required()
      ->check(CLI::ExistingDirectory);
  app.add_option("--shared", sources.shared, "The folder with appa/ and labels/")
      ->required()
      ->check(CLI::ExistingDirectory);
  app.add_option("--detector", sources.detector,
                 "Screens, mines and aligns; '' for the first detector");
  app.add_option("--teacher", sources.teacher, "An age model to label the faces of WIDER FACE");
  app.add_option("--spliced", sources.spliced, "The share of faces to make of two people's parts")
      ->check(CLI::Range(0.0, 1.0));
  app.add_option("--checkpoint", schedule.checkpoint, "Written every minute, and resumed from")
      ->required();
  app.add_option("--start", start, "A model file of this network to train further")
      ->check(CLI::ExistingFile);
  app.add_option("--mirror", mirror, "An age model whose network is to be the second one")
      ->check(CLI::ExistingFile);
  app.add_option("--steps", schedule.steps)->check(CLI::PositiveNumber);
  app.add_option("--batch", schedule.batch)
      ->check(CLI::IsMember({16, 32, 64, 128, 256, 512, 1024}));
  app.add_option("--rate", schedule.rate, "The peak learning rate");
  app.add_option("--decay", schedule.decay, "Weight decay");
  app.add_option("--threads", schedule.threads)->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);

  // Each step frees and takes the same large blocks; keeping them saves the page faults.
  mallopt(M_MMAP_MAX, 0);              // NOLINT(concurrency-mt-unsafe): no thread has started.
  mallopt(M_TRIM_THRESHOLD, 1 << 30);  // NOLINT(concurrency-mt-unsafe)
  setlinebuf(stdout);
  cv::setNumThreads(1);

  if (!start.empty()) {
    const ModelFile file = read_model(start, name == "open" ? "age" : name);
    schedule.start = nn::Network::from(file);
    schedule.seen = file.info.at("samples");
  }
  const auto task = name == "finder"     ? make_finder_task(sources)
                    : name == "refiner"  ? make_refiner_task(sources, kRefiner)
                    : name == "verifier" ? make_refiner_task(sources, kVerifier)
                                         : make_age_task(sources, name == "open");
  const nn::Network network = fit(*task, schedule);
  const Design design = task->design();
  ModelFile file;
  file.kind = design.kind;
  file.info["samples"] = schedule.seen + int64_t{schedule.steps} * schedule.batch;
  network.store(file);
  if (!mirror.empty())
    nn::Network::from(read_model(mirror, "age")).store(file, NetworkModel::kMirror);
  task->finish(file);
  file.save(output);
  fmt::print("wrote {}: {:.1f} M multiply-adds a sample\n", output.string(),
             network.multiply_adds({design.side, design.side}) / 1e6);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "agelens-trainer: %s\n", error.what());
    return 1;
  }
}
