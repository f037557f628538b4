#include <fmt/core.h>

#include "common/table.hpp"
#include "learn/gallery.hpp"
#include "model/model_file.hpp"
#include "papers/papers.hpp"
#include "photos.hpp"

namespace agelens::papers {
namespace {

constexpr int kEnrolled = 5;
constexpr int kRotations = 4;

void group_table(const PapersOptions& options) {
  Labels labels = read_labels(options.appa / "val.csv");
  const auto outcomes =
      test_model("eigenface-groups", labels, {}, std::array{0.0F}, progress_watcher());
  std::vector<float> starts = age_groups_of("eigenface-groups");
  starts.pop_back();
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

/// Enrols each person's first five photos, except for the people that `left_out` picks.
template <class LeftOut>
void try_gallery(const std::vector<LabelledFace>& faces, const GallerySettings& settings,
                 const LeftOut& left_out, std::array<Tally, 3>& tallies) {
  const std::vector<int> people = number_people(faces);
  const auto enrolled = [&](size_t i) {
    return !left_out(people[i]) && std::stoi(faces[i].label.file.stem()) <= kEnrolled;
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

}  // namespace

void eigenface_tables(const PapersOptions& options) {
  group_table(options);
  const auto faces = load(options.orl, FaceSource::Kind::kDetector, Needed::kPerson);
  Table table({"distance", "search", "--strangers", "nearest is right", "named rightly",
               "named wrongly", "strangers accepted"});
  for (const GallerySettings& settings : {GallerySettings{.euclidean = true}, GallerySettings{},
                                          GallerySettings{.strangers = 0.3F}}) {
    std::array<Tally, 3> all{};
    std::array<Tally, 3> some{};
    try_gallery(
        faces, settings, [](int) { return false; }, all);
    for (int turn = 0; turn < kRotations; ++turn) {
      try_gallery(
          faces, settings, [&](int person) { return person % kRotations == turn; }, some);
    }
    for (size_t i = 0; i < all.size(); ++i) {
      table.add({settings.euclidean ? "Euclidean" : "ours",
                 std::array{"group-first", "group", "all"}[i],
                 fmt::format("{}", settings.strangers), percent(all[i].nearest / all[i].probes),
                 percent(all[i].named / all[i].probes), percent(all[i].misnamed / all[i].probes),
                 percent(some[i].accepted / some[i].strangers)});
    }
  }
  print("ORL, five photos enrolled. Strangers: each quarter of the people, left out in turn",
        table.text());
}

}  // namespace agelens::papers
