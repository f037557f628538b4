#include "learn/gallery/gallery.hpp"

#include <gtest/gtest.h>

#include <opencv2/core.hpp>

#include "base/error.hpp"
#include "drawn_faces.hpp"
#include "model/model_file.hpp"
#include "model/store.hpp"
#include "support/support.hpp"

namespace agelens {
namespace {

using testing::drawn_face;

TEST(Galleries, TellKnownFromUnknownFromNoFace) {
  std::vector<LabelledFace> faces;
  faces.reserve(40);
  for (int i = 0; i < 40; ++i) faces.push_back(drawn_face(30, i / 2, i % 2));
  const Gallery gallery(ModelFile::from_bytes(Gallery::enrol(faces, {}).to_bytes()));
  using Verdict = Recognition::Verdict;
  int accepted = 0;
  for (int person = 0; person < 20; ++person) {
    const Recognition known =
        gallery.recognise(drawn_face(30, person, 5).view(), Search::kGroupFirst);
    EXPECT_EQ(known.verdict, Verdict::kKnown);
    EXPECT_EQ(known.nearest, "p" + std::to_string(person));
    accepted += gallery.recognise(drawn_face(30, 50 + person).view(), Search::kAll).verdict ==
                Verdict::kKnown;
  }
  EXPECT_LE(accepted, 4);
  LabelledFace other = drawn_face(30, 0);
  other.photo = other.photo.t();
  EXPECT_EQ(gallery.recognise(other.view(), Search::kAll).verdict, Verdict::kNotAFace);
  other.photo = 128;
  EXPECT_EQ(gallery.recognise(other.view(), Search::kAll).verdict, Verdict::kNotAFace);
}

TEST(Galleries, NameNineInTenOfOrlAndFewStrangers) {
  const auto folder = testing::shared_data("orl");
  if (!exists(folder)) GTEST_SKIP() << "needs " << folder;
  Labels labels = read_labels(folder, Needed::kPerson);
  const auto faces = load_faces(labels);
  const auto stranger = [](const LabelledFace& face) {
    return std::stoi(face.label.person.substr(1)) > 30;
  };
  const auto later = [](const LabelledFace& face) { return std::stoi(face.label.file.stem()) > 5; };
  auto enrolled = faces;
  std::erase_if(enrolled, [&](const LabelledFace& face) { return stranger(face) || later(face); });
  const Gallery gallery(Gallery::enrol(enrolled, {}));
  int named = 0;
  int accepted = 0;
  for (const LabelledFace& face : faces) {
    const Recognition result = gallery.recognise(face.view(), Search::kGroupFirst);
    if (result.verdict != Recognition::Verdict::kKnown) continue;
    named += later(face) && result.nearest == face.label.person;
    accepted += stranger(face);
  }
  EXPECT_GE(named, 130);    // Of 150, with room for chance.
  EXPECT_LE(accepted, 15);  // Of 100.
}

TEST(Galleries, StoredOnesStillOpen) {
  for (const char* name : {"gallery-1.agm", "gallery-2.agm"}) {
    const auto gallery = Gallery::load(testing::source_dir() / "tests/learn" / name);
    EXPECT_EQ(gallery->recognise(drawn_face(30, 2, 9).view(), Search::kAll).nearest, "p2") << name;
  }
}

TEST(Galleries, ASignatureOfNoOneIsRefused) {
  for (const int owner : {-1, 1000}) {
    ModelFile file = read_model(testing::source_dir() / "tests/learn/gallery-2.agm", "gallery");
    file.arrays["owners"].at<int>(0) = owner;
    EXPECT_THROW(Gallery{file}, Error);
  }
}

}  // namespace
}  // namespace agelens
