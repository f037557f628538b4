#include "papers/papers.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "agelens/commands.hpp"
#include "base/error.hpp"
#include "learn/parallel.hpp"
#include "photos.hpp"

namespace agelens {
namespace papers {

std::vector<LabelledFace> load(const std::filesystem::path& labels, FaceSource::Kind kind,
                               Needed needed) {
  Labels read = read_labels(labels, needed);
  auto faces = load_faces(read, {kind}, progress_watcher());
  if (faces.empty()) throw Error(read.skipped.front().why);
  fmt::print(stderr, "{}: faces in {} of {} photos\n", labels.string(), faces.size(),
             read.rows.size());
  return faces;
}

std::vector<FocusSweep> focus_sweeps(std::span<const LabelledFace> faces) {
  std::vector<FocusSweep> sweeps(faces.size());
  parallel_for(faces.size(),
               [&](int i) { sweeps[i] = focus_sweep(faces[i].photo, faces[i].found.landmarks); });
  return sweeps;
}

std::string years(double value) {
  return fmt::format("{:.2f}", value);
}

std::string percent(double share) {
  return fmt::format("{:.1f}%", 100 * share);
}

void print(const std::string& title, const std::string& table) {
  fmt::print("{}\n{}\n", title, table);
  std::fflush(stdout);
}

Recipe with_only(Recipe recipe, int features) {
  for (int i = 0; i < std::ssize(recipe.reduction.blocks); ++i) {
    if (i != features) recipe.reduction.blocks[i].weight = 0;
  }
  return recipe;
}

}  // namespace papers

int run_papers(const PapersOptions& options) {
  if (!options.rebuild.empty()) {
    papers::rebuild_models(options);
    return kDone;
  }
  for (const auto& [name, tables] :
       {std::pair{"blur", &papers::blur_tables}, std::pair{"bsif", &papers::bsif_tables},
        std::pair{"elm", &papers::elm_tables}, std::pair{"child", &papers::child_tables},
        std::pair{"eigenfaces", &papers::eigenface_tables},
        std::pair{"speed", &papers::speed_tables}}) {
    if (options.wants(name)) tables(options);
  }
  return kDone;
}

}  // namespace agelens
