#pragma once

#include "learn/data/folds.hpp"
#include "learn/fit/train.hpp"
#include "learn/measure/metrics.hpp"

namespace agelens {

/// For each fold, trains on the other faces alone, and reads the fold's at each sigma.
std::vector<Outcome> cross_validate(const Recipe& recipe, std::span<const LabelledFace> faces,
                                    std::span<const int> fold_of, std::span<const float> sigmas,
                                    const Watcher& watcher = {});

/// The same for a network from Refitter::load(), which is refitted in each fold.
std::vector<Outcome> cross_validate(const std::shared_ptr<const ModelFile>& network,
                                    std::span<const LabelledFace> faces,
                                    std::span<const int> fold_of, std::span<const float> sigmas,
                                    const Watcher& watcher = {});

/// Reads each photo at each sigma as `agelens estimate` would; faces are found before blurring.
std::vector<Outcome> test_model(const std::string& model, Labels& labels, const FaceSource& source,
                                std::span<const float> sigmas, const Watcher& watcher = {});

/// The edges of a trained model's age groups; empty if it has none.
std::vector<float> age_groups_of(const std::string& model);

}  // namespace agelens
