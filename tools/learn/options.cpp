#include <malloc.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <filesystem>
#include <fstream>

#include "agelens/commands.hpp"
#include "common/between.hpp"
#include "learning_commands.hpp"

namespace agelens {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLabelsHelp =
    "A CSV with the columns file, age and perhaps person; or a folder of photos named as in FG-NET "
    "or UTKFace";

void add_photo_options(CLI::App& command, PhotoOptions& options, const std::string& help) {
  command.add_option("labels", options.labels, help)->required();
  auto* detector =
      command.add_option("--detector", options.detector, "default, haar or a finder's path");
  auto* points = command.add_flag("--points", options.points,
                                  "Take each face from FG-NET's .pts file for it, not a detector");
  points->excludes(detector);
  command.add_flag("--cropped", options.cropped, "Take each whole photo as the face")
      ->excludes(detector)
      ->excludes(points);
}

/// Fails now what would otherwise fail after the work, or destroy an input.
void check_output(const std::string& output, const std::vector<std::string>& inputs) {
  std::error_code ignored;
  for (const std::string& input : inputs) {
    if (fs::equivalent(output, input, ignored)) {
      throw CLI::ValidationError("--output", output + " is also an input");
    }
  }
  if (output.empty() || output == "-" || fs::is_directory(output, ignored)) {
    throw CLI::ValidationError("--output", "it must name a file");
  }
  const fs::path folder = fs::absolute(output).parent_path();
  if (!fs::is_directory(folder, ignored)) {
    throw CLI::ValidationError("--output", "there is no folder " + folder.string());
  }
  if (access(folder.c_str(), W_OK) != 0) {
    throw CLI::ValidationError("--output", "you may not write in " + folder.string());
  }
  std::string start(8, '\0');
  if (fs::is_regular_file(output, ignored) && fs::file_size(output, ignored) > 0 &&
      !(std::ifstream(output).read(start.data(), 8) && start.starts_with("AGELENS"))) {
    throw CLI::ValidationError("--output", output + " exists, and is not a model or gallery");
  }
}

/// Training frees and allocates the same large matrices over and over. Fresh pages for each would
/// cost a tenth of its time.
void reuse_memory() {
  mallopt(M_MMAP_MAX, 0);              // NOLINT(concurrency-mt-unsafe): no thread has started.
  mallopt(M_TRIM_THRESHOLD, 1 << 30);  // NOLINT(concurrency-mt-unsafe)
}

void add_train(CLI::App& app, int& status) {
  auto options = std::make_shared<TrainOptions>();
  CLI::App* command = app.add_subcommand("train", "Fit an age model to labelled photos");
  add_photo_options(*command, options->photos, kLabelsHelp);
  command
      ->add_option("--recipe", options->recipe,
                   "A TOML file, or mlbp-gabor-svr, bsif-lbp, ordinal-elm, child-svm-tree or "
                   "eigenface-groups; or a network (default, open, a .agm file) to refit")
      ->capture_default_str();
  command->add_option("-o,--output", options->output, "The model to write")->required();
  command->callback([options, &status] {
    check_output(options->output, {options->photos.labels, options->recipe});
    reuse_memory();
    status = run_train(*options);
  });
}

void add_eval(CLI::App& app, int& status) {
  auto options = std::make_shared<EvalOptions>();
  CLI::App* command =
      app.add_subcommand("eval", "Measure a model, or a recipe, on labelled photos");
  add_photo_options(*command, options->photos, kLabelsHelp);
  auto* model = command->add_option("--model", options->model, "A trained model's name or path");
  auto* recipe = command->add_option("--recipe", options->recipe,
                                     "A recipe to train, or a network to refit, in each fold");
  recipe->excludes(model->capture_default_str());
  const std::map<std::string, std::string> short_names = {{"kfold", "k-fold"},
                                                          {"lopo", "leave-one-person-out"}};
  auto* protocol =
      command->add_option("--protocol", options->protocol, "How photos are dealt into folds")
          ->transform(CLI::IsMember({"k-fold", "person-disjoint", "leave-one-person-out"},
                                    CLI::ignore_case))
          ->transform(CLI::Transformer(short_names, CLI::ignore_case).description(""))
          ->capture_default_str()
          ->needs(recipe);
  command->add_option("--folds", options->folds, "For k-fold and person-disjoint")
      ->check(between(2, 100))
      ->capture_default_str()
      ->needs(recipe);
  command->add_option("--test", options->test, "Train once on all labels, and test on these")
      ->needs(recipe)
      ->excludes(protocol);
  command->add_flag("--blur-sweep", options->blur_sweep, "Also test each photo at sigma 1 to 5");
  command->add_flag("--json", options->json, "Print one JSON object");
  command->add_option("--plots", options->plots, "A folder for SVG plots");
  command->callback([options, &status] {
    reuse_memory();
    status = run_eval(*options);
  });
}

void add_gallery(CLI::App& app, int& status) {
  auto options = std::make_shared<GalleryOptions>();
  CLI::App* command =
      app.add_subcommand("gallery", "Store people's face signatures, for agelens recognise");
  add_photo_options(*command, options->photos,
                    "A CSV with the columns file and person, or a folder with one for each person");
  command->add_option("-o,--output", options->output, "The gallery to write")->required();
  command->add_option("--model", options->model, "The model that gives age groups")
      ->capture_default_str();
  command->add_option("--strangers", options->strangers, "The share of strangers to put up with")
      ->check(between(0.001, 0.9))
      ->capture_default_str();
  command->callback([options, &status] {
    check_output(options->output, {options->photos.labels, options->model});
    status = run_gallery(*options);
  });
}

void add_recognise(CLI::App& app, int& status) {
  auto options = std::make_shared<RecogniseOptions>();
  CLI::App* command = app.add_subcommand("recognise", "Name each photo's subject from a gallery");
  command->add_option("gallery", options->gallery, "From agelens gallery")->required();
  command->add_option("images", options->images, "Photos")->required();
  command->add_option("--search", options->search, "Whom to compare with, by age group")
      ->check(CLI::IsMember({"group-first", "group", "all"}))
      ->capture_default_str();
  auto* detector =
      command->add_option("--detector", options->detector, "default, haar or a finder's path");
  command->add_flag("--cropped", options->cropped, "Take each whole photo as the face")
      ->excludes(detector);
  command->add_flag("--json", options->json, "Print one JSON object a photo");
  command->callback([options, &status] { status = run_recognise(*options); });
}

void add_papers(CLI::App& app, int& status) {
  auto options = std::make_shared<PapersOptions>();
  CLI::App* command = app.add_subcommand("papers", "Reproduce the five papers' tables");
  const auto add_folder = [&](const char* name, fs::path& folder, const char* help) {
    command
        ->add_option_function<std::string>(
            name, [&folder](const std::string& path) { folder = path; }, help)
        ->required()
        ->check(CLI::ExistingDirectory);
  };
  add_folder("appa", options->appa, "APPA-REAL: a folder with train.csv and val.csv");
  add_folder("fgnet", options->fgnet, "FG-NET: a folder with images/ and points/");
  add_folder("orl", options->orl, "ORL: a folder with s1/1.pgm or s1/1.png and so on");
  command->add_option("--only", options->only, "Some of the tables or models")
      ->delimiter(',')
      ->check(CLI::IsMember({"blur", "bsif", "elm", "child", "eigenfaces", "speed", "parts"}));
  command->add_option("--rebuild", options->rebuild, "Train the shipped models into this folder")
      ->check(CLI::ExistingDirectory);
  command->callback([options, &status] {
    reuse_memory();
    status = run_papers(*options);
  });
}

}  // namespace

void add_learning_commands(CLI::App& app, int& status) {
  add_train(app, status);
  add_eval(app, status);
  add_gallery(app, status);
  add_recognise(app, status);
  add_papers(app, status);
}

}  // namespace agelens
