#include <fmt/core.h>

#include "common/table.hpp"
#include "learn/gallery/gallery.hpp"
#include "model/model_file.hpp"
#include "papers/papers.hpp"
#include "photos.hpp"

namespace agelens::papers {
namespace {

constexpr int kEnrolled = 5;
constexpr int kPhotos = 10;  // Of each person.
constexpr int kRotations = 4;

void group_table(const PapersOptions& options) {
  Labels labels = read_labels(options.appa / "val.csv");
  const auto outcomes = test_model("eigenface-groups", labels, {}, kSharp, progress_watcher());
  const std::vector<float> starts = age_groups_of("eigenface-groups");
  const Confusion confusion = age_confusion(outcomes, starts);
  double near = 0;
  double largest = 0;
  for (int row = 0; row < std::ssize(starts); ++row) {
    double size = 0;
    for (int column = 0; column < std::ssize(starts); ++column) {
      size += confusion[row][column];
      if (std::abs(row - column) <= 1) near += confusion[row][column];
    }
    largest = std::max(largest, size);
  }
  const auto count = static_cast<double>(outcomes.size());
  Table table({"", "share"});
  table.add({"right group", percent(accuracy(confusion))});
  table.add({"right or next group", percent(near / count)});
  table.add({"always the largest group", percent(largest / count)});
  print("Eleven age groups on APPA-REAL val", table.text());
}

struct Tally {
  double probes = 0;
  double nearest = 0;
  double named = 0;
  double misnamed = 0;
  double strangers = 0;
  double accepted = 0;
};

using Tallies = std::array<Tally, 3>;  // For each Search.

/// Enrols five photos in a row of each person, from the one numbered `first` + 1, except for the
/// quarter of the people numbered `absent`. Tests all other photos.
void try_gallery(const std::vector<LabelledFace>& faces, const GallerySettings& settings, int first,
                 int absent, Tallies& tallies) {
  const std::vector<int> people = number_people(faces);
  const auto left_out = [&](int person) { return person % kRotations == absent; };
  const auto enrolled = [&](size_t i) {
    const int number = std::stoi(faces[i].label.file.stem()) - 1;
    return !left_out(people[i]) && (number - first + kPhotos) % kPhotos < kEnrolled;
  };
  std::vector<LabelledFace> known;
  for (size_t i = 0; i < faces.size(); ++i) {
    if (enrolled(i)) known.push_back(faces[i]);
  }
  const Gallery gallery(Gallery::enrol(known, settings));
  for (size_t i = 0; i < faces.size(); ++i) {
    for (size_t search = 0; search < tallies.size() && !enrolled(i); ++search) {
      const Recognition result = gallery.recognise(faces[i].view(), static_cast<Search>(search));
      const bool named = result.verdict == Recognition::Verdict::kKnown;
      const bool right = result.nearest == faces[i].label.person;
      Tally& tally = tallies[search];
      if (left_out(people[i])) {
        tally.strangers += 1;
        tally.accepted += named;
      } else {
        tally.probes += 1;
        tally.nearest += right;
        tally.named += named && right;
        tally.misnamed += named && !right;
      }
    }
  }
}

/// Averages over the choices of the first photo enrolled.
void add_rows(Table& table, const std::vector<LabelledFace>& faces, const GallerySettings& settings,
              std::initializer_list<int> firsts, const char* name) {
  Tallies all{};
  Tallies some{};
  for (const int first : firsts) {
    try_gallery(faces, settings, first, -1, all);
    for (int absent = 0; absent < kRotations; ++absent) {
      try_gallery(faces, settings, first, absent, some);
    }
  }
  for (size_t i = 0; i < all.size(); ++i) {
    table.add({name, std::array{"group-first", "group", "all"}[i],
               percent(all[i].nearest / all[i].probes), percent(all[i].named / all[i].probes),
               percent(all[i].misnamed / all[i].probes),
               percent(some[i].accepted / some[i].strangers)});
  }
}

}  // namespace

void eigenface_tables(const PapersOptions& options) {
  group_table(options);
  const auto faces = load(options.orl, FaceSource::Kind::kDetector, Needed::kPerson);
  Table table({"method", "search", "nearest is right", "named rightly", "named wrongly",
               "strangers accepted"});
  add_rows(table, faces, {.plain = true}, {0}, "the paper's, photos 1-5");
  add_rows(table, faces, {}, {0}, "ours, photos 1-5");
  add_rows(table, faces, {}, {2, 4, 6, 8}, "ours, from photo 3, 5, 7 or 9");
  print("ORL, five photos enrolled. Strangers: each quarter of the people, left out in turn",
        table.text());
}

}  // namespace agelens::papers
