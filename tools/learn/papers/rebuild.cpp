#include <fmt/core.h>

#include "base/atomic_file.hpp"
#include "learn/fit/fit_bsif.hpp"
#include "learn/fit/fit_shape.hpp"
#include "model/model_file.hpp"
#include "papers/papers.hpp"
#include "photos.hpp"

namespace agelens::papers {
namespace {

ModelFile focus_file(std::span<const LabelledFace> faces) {
  ModelFile file{"focus"};
  fit_focus(focus_sweeps(faces)).model.store(file);
  return file;
}

ModelFile bsif_file(std::span<const LabelledFace> faces) {
  std::vector<cv::Mat> pictures;
  for (const LabelledFace& face : faces) {
    if (std::min(face.photo.cols, face.photo.rows) > 100) pictures.push_back(face.photo);
  }
  ModelFile file{"bsif"};
  for (int side = 3; side <= 17; side += 2) {
    file.arrays[std::to_string(side)] = fit_bsif(pictures, side);
  }
  return file;
}

}  // namespace

void rebuild_models(const PapersOptions& options) {
  const std::filesystem::path folder = options.rebuild;
  std::vector<LabelledFace> faces = load(options.appa / "train.csv");
  if (options.wants("parts")) {
    focus_file(faces).save(folder / "default.focus.agm");
    bsif_file(faces).save(folder / "default.bsif.agm");
    ModelFile shape{"shape"};
    fit_shape_model(load(options.fgnet, FaceSource::Kind::kPoints)).store(shape.arrays);
    shape.save(folder / "default.shape.agm");
  }
  const auto build = [&](const char* key, const std::string& name) {
    if (!options.wants(key)) return;
    const Recipe recipe = Recipe::load(name);
    Trained trained;
    const double took = seconds([&] { trained = train(recipe, faces, progress_watcher()); });
    write_atomically(folder / (name + ".agm"), recipe.model_bytes(trained.panel));
    fmt::print("{}: {} faces, {:.0f} s, held-out error {:.2f}", name, faces.size(), took,
               trained.checked_error);
    for (const auto& [gamma, cost] : trained.tunings) {
      fmt::print("; gamma {:g}, cost {:g}", gamma, cost);
    }
    print("", "");
  };
  build("blur", "mlbp-gabor-svr");
  build("bsif", "bsif-lbp");
  build("elm", "ordinal-elm");
  build("eigenfaces", "eigenface-groups");
  if (!options.wants("child")) return;
  // APPA-REAL has too few children for the tree.
  for (LabelledFace& face : load(options.fgnet)) faces.push_back(std::move(face));
  build("child", "child-svm-tree");
}

}  // namespace agelens::papers
