#include "learn/data/folds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "learn/data/saved_text.hpp"
#include "learn/maths/sampling.hpp"

namespace agelens {

std::vector<int> number_people(std::span<const LabelledFace> faces) {
  std::map<std::pair<bool, std::string>, int> numbers;
  std::vector<int> people;
  for (const LabelledFace& face : faces) {
    const bool named = !face.label.person.empty();
    const std::pair key(named, named ? lower_case(face.label.person) : face.label.file.string());
    people.push_back(numbers.try_emplace(key, numbers.size()).first->second);
  }
  return people;
}

std::vector<int> deal_folds(std::span<const int> people, int folds, uint64_t seed) {
  std::map<int, size_t> places;  // By first appearance, so that absent people change nothing.
  std::vector<std::vector<int>> faces_of;
  for (int face = 0; face < std::ssize(people); ++face) {
    const auto [place, fresh] = places.try_emplace(people[face], faces_of.size());
    if (fresh) faces_of.emplace_back();
    faces_of[place->second].push_back(face);
  }
  std::vector<int> fold_of(people.size());
  std::set<std::pair<size_t, int>> sizes;  // Each person joins the smallest fold.
  for (int fold = 0; fold < folds; ++fold) sizes.emplace(0, fold);
  for (const int person : shuffled(faces_of.size(), INT_MAX, seed)) {
    const auto [size, fold] = sizes.extract(sizes.begin()).value();
    for (const int face : faces_of[person]) fold_of[face] = fold;
    sizes.emplace(size + faces_of[person].size(), fold);
  }
  return fold_of;
}

std::vector<int> folds_for(Protocol protocol, std::span<const LabelledFace> faces, int folds,
                           uint64_t seed) {
  std::vector<int> units = number_people(faces);
  if (protocol == Protocol::kLeaveOnePersonOut) {
    if (std::ranges::all_of(faces, [](const auto& face) { return face.label.person.empty(); })) {
      throw Error("leaving one person out needs a 'person' column, or FG-NET's file names");
    }
    return units;
  }
  if (protocol == Protocol::kRandomFolds) units = indices(faces.size());
  if (const int count = units.empty() ? 0 : std::ranges::max(units) + 1; count < folds) {
    throw Error(fmt::format("{} folds need as many {}, and there are {}", folds,
                            protocol == Protocol::kRandomFolds ? "faces" : "people", count));
  }
  return deal_folds(units, folds, seed);
}

Split::Split(std::span<const int> fold_of, int fold, std::span<const int> names) {
  for (int i = 0; i < std::ssize(fold_of); ++i) {
    (fold_of[i] == fold ? held : learnt).push_back(names.empty() ? i : names[i]);
  }
}

}  // namespace agelens
