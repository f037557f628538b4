#pragma once

#include <ctime>

#include "learn/evaluate.hpp"
#include "learning_commands.hpp"

// What the parts of `agelens papers` share.
namespace agelens::papers {

/// The faces of a label file or folder, with a line on how many were found.
std::vector<LabelledFace> load(const std::filesystem::path& labels,
                               FaceSource::Kind kind = FaceSource::Kind::kDetector,
                               Needed needed = Needed::kAge);

/// The CPU seconds that `work` takes.
template <class Work>
double seconds(const Work& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

std::string years(double value);
std::string percent(double share);
void print(const std::string& title, const std::string& table);

/// The recipe with the weight of every [[features]] table but one set to zero; -1 keeps all.
Recipe with_only(Recipe recipe, int features);

// Each prints its tables.
void blur_tables(const PapersOptions& options);
void bsif_tables(const PapersOptions& options);
void elm_tables(const PapersOptions& options);
void child_tables(const PapersOptions& options);
void eigenface_tables(const PapersOptions& options);
void speed_tables(const PapersOptions& options);

/// Trains the focus model, the BSIF filters, the shape model and the five methods.
void rebuild_models(const PapersOptions& options);

}  // namespace agelens::papers
