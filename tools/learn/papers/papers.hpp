#pragma once

#include <algorithm>
#include <ctime>

#include "learn/measure/evaluate.hpp"
#include "learning_commands.hpp"

// What the parts of `agelens papers` share.
namespace agelens::papers {

inline constexpr std::array<float, 1> kSharp = {0};

/// The faces of a label file or folder, with a line on how many were found.
std::vector<LabelledFace> load(const std::filesystem::path& labels,
                               FaceSource::Kind kind = FaceSource::Kind::kDetector,
                               Needed needed = Needed::kAge);

std::vector<FocusSweep> focus_sweeps(std::span<const LabelledFace> faces);

/// The CPU seconds that `work` takes.
template <class Work>
double seconds(const Work& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

template <class Holds>
double share_of(const std::vector<Outcome>& outcomes, const Holds& holds) {
  return static_cast<double>(std::ranges::count_if(outcomes, holds)) /
         static_cast<double>(outcomes.size());
}

std::string years(double value);
std::string percent(double share);
void print(const std::string& title, const std::string& table);

/// The recipe with the weight of every [[features]] table but one set to zero.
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
