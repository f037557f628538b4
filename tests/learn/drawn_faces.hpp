#pragma once

#include <vector>

#include "learn/data/faces.hpp"

namespace agelens::testing {

/// A cartoon that fills its photo. Its nose lengthens and its wrinkles deepen with age, and its
/// blotches are the person's own. `take` varies the noise.
LabelledFace drawn_face(float age, int person, int take = 0, int side = 112);

/// Each of another person, with ages spread evenly over the range.
std::vector<LabelledFace> drawn_faces(int count, int first_person = 0, int youngest = 2,
                                      int oldest = 70);

/// Saves the photos in the folder with a label file, whose path it returns.
std::filesystem::path save_faces(const std::vector<LabelledFace>& faces,
                                 const std::filesystem::path& folder);

/// A recipe that trains in an instant.
inline constexpr const char* kSmallRecipe = R"(
region = {width = 32, height = 36}
features = [{kind = "pixels"}]
reduction = {components = 30}
predictor = {kind = "ridge", gamma = 0.1, cost = [10, 100]}
)";

}  // namespace agelens::testing
