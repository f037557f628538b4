// Trains one of the networks. models/README.md has the command for each.
#include <fmt/core.h>
#include <malloc.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <utility>

#include "base/error.hpp"
#include "detect/refiner.hpp"
#include "estimate/network_model.hpp"
#include "fit.hpp"
#include "model/model_file.hpp"
#include "model/store.hpp"

namespace {

using namespace agelens;
using namespace agelens::trainer;

/// A teacher's design: three times as wide, with two more layers wherever the picture halves.
Design enlarged(Design design) {
  const std::vector<nn::Wiring> small = std::exchange(design.wirings, {});
  std::vector<int> places;  // Where each of the small network's layers now ends.
  const auto place = [&](int layer) { return layer == nn::kNone ? layer : places[layer]; };
  const auto last = [&] { return static_cast<int>(design.wirings.size()) - 1; };
  for (nn::Wiring wiring : small) {
    if (places.size() + 1 < small.size()) wiring.outputs = std::min(3 * wiring.outputs, 384);
    wiring.source = place(wiring.source);
    wiring.skip = place(wiring.skip);
    design.wirings.push_back(wiring);
    if (wiring.stride == 2) {
      design.wirings.push_back({.outputs = wiring.outputs, .source = last()});
      design.wirings.push_back({.outputs = wiring.outputs, .source = last(), .skip = last() - 1});
    }
    places.push_back(last());
  }
  return design;
}

int run(int argc, char** argv) {
  std::string name;
  std::filesystem::path output;
  std::filesystem::path start;
  std::filesystem::path mirror;
  std::vector<std::filesystem::path> teachers;
  bool large = false;
  Sources sources{.sets = {}, .shared = {}, .detector = "default"};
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
  app.add_flag("--large", large, "Train a teacher: a much larger network for the same task");
  app.add_option("--teacher", teachers, "Teachers to learn from")->check(CLI::ExistingFile);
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
      ->check(CLI::IsMember({16, 32, 64, 128, 256, 512, 1024, 2048}));
  app.add_option("--rate", schedule.rate, "The peak learning rate");
  app.add_option("--decay", schedule.decay, "Weight decay");
  app.add_option("--threads", schedule.threads)->check(CLI::PositiveNumber);
  app.add_option("--device", schedule.device)->check(CLI::IsMember({"cpu", "cuda"}));
  app.add_option("--seed", schedule.seed);
  CLI11_PARSE(app, argc, argv);

  // Each step frees and takes the same large blocks; keeping them saves the page faults.
  mallopt(M_MMAP_MAX, 0);              // NOLINT(concurrency-mt-unsafe): no thread has started.
  mallopt(M_TRIM_THRESHOLD, 1 << 30);  // NOLINT(concurrency-mt-unsafe)
  setlinebuf(stdout);

  const std::string kind = name == "open" ? "age" : name;
  if (name == "finder" && !teachers.empty()) throw Error("a finder learns from labels alone");
  for (const auto& teacher : teachers)
    schedule.teachers.push_back(nn::Network::from(read_model(teacher, kind)));
  sources.taught = !teachers.empty();
  if (!start.empty()) {
    const ModelFile file = read_model(start, kind);
    schedule.start = nn::Network::from(file);
    schedule.seen = file.info.at("samples");
  }
  cv::setNumThreads(schedule.threads);
  const auto task = name == "finder"     ? make_finder_task(sources)
                    : name == "refiner"  ? make_refiner_task(sources, kRefiner)
                    : name == "verifier" ? make_refiner_task(sources, kVerifier)
                                         : make_age_task(sources, name == "open");
  cv::setNumThreads(1);  // From here on, each thread draws a batch of its own.
  const Design design = large ? enlarged(task->design()) : task->design();
  const nn::Network network = fit(*task, design, schedule);
  ModelFile file;
  file.kind = design.kind;
  file.info["samples"] = schedule.seen + int64_t{schedule.steps} * schedule.batch;
  network.store(file);
  if (!mirror.empty())
    nn::Network::from(read_model(mirror, "age")).store(file, NetworkModel::kMirror);
  if (!large) task->finish(file);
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
