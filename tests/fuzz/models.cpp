// Model files and galleries. One that loads is also run.

#include <fmt/core.h>

#include "focus/assessor.hpp"
#include "learn/drawn_faces.hpp"
#include "learn/fit/train.hpp"
#include "learn/gallery/gallery.hpp"
#include "model/model_file.hpp"
#include "model/store.hpp"
#include "mutate_model.hpp"
#include "smooth/ager.hpp"
#include "support/support.hpp"
#include "target.hpp"
#include "track/follower.hpp"

namespace agelens::fuzz {
namespace {

const LabelledFace& portrait() {
  static const LabelledFace face = testing::drawn_face(30, 1);
  return face;
}

FrameRecord portrait_record() {
  return {.width = portrait().photo.cols,
          .height = portrait().photo.rows,
          .faces = {{portrait().found, 1}},
          .live = {1}};
}

void run_age_model(std::string_view input) {
  Ager ager(as_file(input));
  for (int i = 0; i < 2; ++i) {
    FrameRecord record = portrait_record();
    record.clock = i;
    ager.age(Luma::of(portrait().photo), {.interval = 1, .min_quality = 0, .limit = 18}, record);
    require_sound(record);
  }
}

std::string network(const char* kind, const char* info) {
  ModelFile file{kind, nlohmann::json::parse(info)};
  nlohmann::json& layers = file.info["layers"];
  for (nlohmann::json& layer : layers) {
    const int source = static_cast<int>(&layer - &layers[0]) - 1;
    layer = {{"outputs", layer[0]}, {"kernel", layer[1]}, {"stride", layer[2]},
             {"padding", layer[3]}, {"skip", layer[4]},   {"source", source},
             {"output_scale", 0.05}};
  }
  fit_arrays_to_wiring(file);
  return file.to_bytes();
}

/// Each layer is its outputs, kernel, stride, padding and skip.
Seeds network_seeds() {
  return {network("finder", R"({"packing": {"block": 4, "margin": 2}, "layers":
              [[8, 2, 1, 0, -1], [8, 3, 2, 1, -1], [8, 3, 1, 1, 1], [5, 1, 1, 0, -1]]})"),
          network("refiner", R"({"packing": {"block": 4, "margin": 0}, "layers":
              [[4, 2, 2, 0, -1], [4, 3, 2, 1, -1], [15, 3, 1, 0, -1]]})"),
          network("verifier", R"({"packing": {"block": 4, "margin": 0}, "layers":
              [[4, 2, 2, 0, -1], [4, 2, 2, 0, -1], [4, 3, 1, 0, -1], [15, 3, 1, 0, -1]]})"),
          network("age", R"({"method": "network", "side": 16, "widen": [1, 1],
              "packing": {"block": 2, "margin": 0}, "layers":
              [[4, 2, 2, 0, -1], [4, 3, 2, 1, -1], [91, 2, 1, 0, -1]]})")};
}

/// One of a detector's three networks, with the seeds of the others, through the tracker.
void run_detector(std::string_view input, const std::string& kind) {
  static const testing::Scratch scratch;
  static const Seeds seeds = network_seeds();
  const std::array parts = {"finder", "refiner", "verifier"};
  for (size_t i = 0; i < parts.size(); ++i) {
    testing::write_file(scratch / fmt::format("a.{}.agm", parts[i]),
                        kind == parts[i] ? std::string(input) : seeds[i]);
  }
  Follower follower(scratch / "a.finder.agm");
  for (int i = 0; i < 3; ++i) {
    FrameRecord record{.clock = 0.2 * i};
    follower.follow(Luma::of(portrait().photo), {.threshold = 0.1F, .min_size = 40, .interval = 1},
                    record);
    require_sound(record);
  }
}

void run_network(std::string_view input) {
  const std::string kind = ModelFile::from_bytes(input).kind;
  kind == "age" ? run_age_model(input) : run_detector(input, kind);
}

Seeds recipe_model_seeds() {
  constexpr const char* kTiny = R"(
      region = {width = 24, height = 24}
      features = [{kind = "pixels"}]
      reduction = {components = 3}
      training = {folds = 2, mirror = false})";
  const std::vector<LabelledFace> faces = testing::drawn_faces(16);
  Seeds seeds;
  for (const char* changes :
       {"predictor = {kind = 'ridge', gamma = 0.1, cost = 10}\nblur.groups = 5",
        "predictor = {kind = 'svr', gamma = 0.1, cost = 10}\nfeatures = [{kind = 'gabor'}]",
        "predictor = {kind = 'ordinal-elm'}\nfeatures = [{kind = 'bif', side = 32, bands = 1}]",
        "predictor = {kind = 'nearest-mean', groups = [0, 30, 80]}\n"
        "features = [{kind = 'lbp', radii = 1, rows = 2, columns = 2}]",
        "predictor = {kind = 'dag', groups = [0, 20, 45, 80], gate = false}\n"
        "features = [{kind = 'bsif', sizes = 3, rows = 1, columns = 1}]",
        "predictor = {kind = 'svm-tree', groups = [0, 15, 30, 45], gamma = 0.1, cost = 10}",
        "predictor = {kind = 'ridge', gamma = 0.1, cost = 10}\nregion = {kind = 'points'}\n"
        "features = [{kind = 'shape'}, {kind = 'texture'}]"}) {
    const Recipe recipe = Recipe::parse(kTiny, changes);
    seeds.push_back(recipe.model_bytes(train(recipe, faces).panel));
  }
  return seeds;
}

void run_focus(std::string_view input) {
  FrameRecord record = portrait_record();
  Assessor(as_file(input)).assess(Luma::of(portrait().photo), record);
  require_sound(record);
}

Seeds focus_seeds() {
  return {testing::read_file(locate_model("default", ".focus.agm"))};
}

void run_gallery(std::string_view input) {
  const auto gallery = Gallery::load(as_file(input));
  for (const Search search : {Search::kGroupFirst, Search::kGroup}) {
    const Recognition found = gallery->recognise(portrait().view(), search);
    require(found.verdict != Recognition::Verdict::kKnown || std::isfinite(found.distance),
            "a known face is at some distance");
  }
}

Seeds gallery_seeds() {
  const auto folder = testing::source_dir() / "tests/learn";
  return {testing::read_file(folder / "gallery-1.agm"),
          testing::read_file(folder / "gallery-2.agm")};
}

}  // namespace

const Target kNetwork{run_network, network_seeds, mutate_model};
const Target kRecipeModel{run_age_model, recipe_model_seeds, mutate_model};
const Target kFocus{run_focus, focus_seeds, mutate_model};
const Target kGallery{run_gallery, gallery_seeds, mutate_model};

}  // namespace agelens::fuzz
