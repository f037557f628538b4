#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

// The commands behind options.cpp. Each returns an ExitStatus, or throws Error.
namespace agelens {

/// Labelled photos, and how their faces are found.
struct PhotoOptions {
  std::string labels;
  std::string detector = "default";
  bool points = false;
  bool cropped = false;
};

struct TrainOptions {
  PhotoOptions photos;
  std::string recipe = "default";
  std::string output;
};

struct EvalOptions {
  PhotoOptions photos;
  std::string model = "default";
  std::string recipe;
  std::string protocol = "person-disjoint";
  std::string test;  ///< Labels to test on, in place of folds.
  int folds = 5;
  bool blur_sweep = false;
  bool json = false;
  std::string plots;
};

struct GalleryOptions {
  PhotoOptions photos;
  std::string output;
  std::string model = "eigenface-groups";
  float strangers = 0.05F;
};

struct RecogniseOptions {
  std::string gallery;
  std::vector<std::string> images;
  std::string search = "group-first";
  std::string detector = "default";
  bool cropped = false;
  bool json = false;
};

struct PapersOptions {
  std::filesystem::path appa;
  std::filesystem::path fgnet;
  std::filesystem::path orl;
  std::vector<std::string> only;
  std::string rebuild;  ///< A folder for the models, in place of the tables.

  [[nodiscard]] bool wants(const std::string& name) const {
    return only.empty() || std::ranges::count(only, name) > 0;
  }
};

int run_papers(const PapersOptions& options);
int run_train(const TrainOptions& options);
int run_eval(const EvalOptions& options);
int run_gallery(const GalleryOptions& options);
int run_recognise(const RecogniseOptions& options);

}  // namespace agelens
