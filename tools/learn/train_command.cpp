#include <fmt/core.h>

#include "agelens/commands.hpp"
#include "base/atomic_file.hpp"
#include "common/table.hpp"
#include "learn/fit/refit.hpp"
#include "learn/fit/train.hpp"
#include "learn/maths/sampling.hpp"
#include "photos.hpp"

namespace agelens {
namespace {

int refit_network(const TrainOptions& options) {
  const auto network = Refitter::load(options.recipe);
  int status = kDone;
  const auto faces = load_photos(options.photos, Needed::kAge, status);
  const Refitter refitter(network, faces, progress_watcher());
  const Refitter::Refit refit = refitter.fit(shuffled(faces.size()));
  write_atomically(options.output, refit.model_bytes);
  fmt::print("{}: refitted on {} faces\nError on people held out: {:.2f} years, from {:.2f}\n",
             printable(options.output), faces.size(), refit.error_after, refit.error_before);
  return status;
}

}  // namespace

int run_train(const TrainOptions& options) {
  if (names_a_network(options.recipe)) return refit_network(options);
  const Recipe recipe = Recipe::load(options.recipe);
  int status = kDone;
  const auto faces = load_photos(options.photos, Needed::kAge, status);
  const Trained trained = train(recipe, faces, progress_watcher());
  const std::string bytes = recipe.model_bytes(trained.panel);
  write_atomically(options.output, bytes);

  fmt::print("{}: {:.1f} MB, trained on {} faces\n", printable(options.output),
             static_cast<double>(bytes.size()) / 1e6, faces.size());
  if (recipe.predictor.gammas.size() > 1 || recipe.predictor.costs.size() > 1) {
    constexpr std::array kNames = {" for blurred faces", " for slightly blurred faces",
                                   " for focused faces"};
    for (size_t i = 0; i < trained.tunings.size(); ++i) {
      fmt::print("Cross-validation chose gamma {:g} and cost {:g}{}\n", trained.tunings[i].gamma,
                 trained.tunings[i].cost, recipe.blur.aware ? kNames.at(i) : "");
    }
  }
  fmt::print("Error on people held out: {:.2f} years\n", trained.checked_error);
  return status;
}

}  // namespace agelens
