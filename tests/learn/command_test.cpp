#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "drawn_faces.hpp"
#include "support/expect.hpp"
#include "support/support.hpp"

namespace agelens::testing {
namespace {

class Commands : public ::testing::Test {
 protected:
  Commands() { write_file(recipe_, kSmallRecipe); }

  Scratch scratch_;
  std::string labels_ = save_faces(drawn_faces(40), scratch_ / "photos");
  std::string recipe_ = scratch_ / "small.toml";
  std::string model_ = scratch_ / "model.agm";
};

TEST_F(Commands, TrainListsWhatItSkippedAndEvalMeasuresTheModel) {
  write_file(scratch_ / "photos/broken.jpg", "no picture");
  write_file(labels_, read_file(labels_) + "broken.jpg,30,x\nabsent.jpg,30,y\np1-0.jpg,old,z\n");
  const Outcome trained =
      run({"agelens", "train", labels_, "--cropped", "--recipe", recipe_, "-o", model_});
  EXPECT_EQ(trained.status, 1);
  EXPECT_TRUE(holds(trained.out, "trained on 40 faces"));
  for (const char* named : {"broken.jpg", "absent.jpg", "line 44"}) {
    EXPECT_TRUE(holds(trained.err, named));
  }

  const std::string fresh = save_faces(drawn_faces(12, 100), scratch_ / "fresh");
  const Outcome measured = run({"agelens", "eval", fresh, "--cropped", "--model", model_, "--json",
                                "--blur-sweep", "--plots", scratch_ / "plots"});
  ASSERT_EQ(measured.status, 0) << measured.err;
  const auto result = nlohmann::json::parse(measured.out);
  EXPECT_EQ(result["faces"], 12);
  EXPECT_LT(result["mae"], 6);
  EXPECT_EQ(result["blur_sweep"]["0"]["mae"], result["mae"]);
  EXPECT_GT(result["blur_sweep"]["5"]["mae"], result["mae"]);
  EXPECT_GT(result["cumulative_score"][15], 0.9);
  EXPECT_TRUE(read_file(scratch_ / "plots/error-by-blur.svg").ends_with("</svg>\n"));
}

TEST_F(Commands, EvalRunsEachProtocolOnEveryFace) {
  for (const char* protocol : {"k-fold", "person-disjoint", "LOPO"}) {
    const Outcome measured = run({"agelens", "eval", labels_, "--cropped", "--recipe", recipe_,
                                  "--protocol", protocol, "--json"});
    ASSERT_EQ(measured.status, 0) << measured.err;
    const auto result = nlohmann::json::parse(measured.out);
    EXPECT_EQ(result["faces"], 40);
    EXPECT_LT(result["mae"], 6);
  }
  const Outcome leaky =
      run({"agelens", "eval", labels_, "--cropped", "--recipe", recipe_, "--test", labels_});
  EXPECT_EQ(leaky.status, 1);
  EXPECT_TRUE(holds(leaky.err, "both the training and the test"));
}

TEST_F(Commands, WrongUsageLosesNothing) {
  const std::string photo = scratch_ / "photos/p1-0.jpg";
  const std::string before = read_file(labels_) + read_file(photo);
  for (const std::string& output : {labels_, photo, (scratch_ / "absent/model.agm").string()}) {
    EXPECT_EQ(run({"agelens", "train", labels_, "--recipe", recipe_, "-o", output}).status, 2);
  }
  EXPECT_EQ(read_file(labels_) + read_file(photo), before);
  EXPECT_EQ(run({"agelens", "eval", labels_, "--model", "default", "--recipe", recipe_}).status, 2);
  const Outcome unknown = run({"agelens", "train", labels_, "--recipe", "nonesuch", "-o", model_});
  EXPECT_EQ(unknown.status, 1);
  EXPECT_TRUE(holds(unknown.err, "nonesuch"));
  EXPECT_FALSE(std::filesystem::exists(model_));
}

TEST_F(Commands, OnlyItsOwnerMayReadAGallery) {
  using std::filesystem::perms;
  for (const char* file : {"new", "in place of one that all may read"}) {
    ASSERT_EQ(run({"agelens", "gallery", labels_, "--cropped", "-o", model_}).status, 0);
    EXPECT_EQ(std::filesystem::status(model_).permissions(), perms::owner_read | perms::owner_write)
        << file;
    std::filesystem::permissions(model_, perms::others_read, std::filesystem::perm_options::add);
  }
}

TEST_F(Commands, EvalCountsTheOldestInTheLastEigenfaceGroup) {
  const std::string old = save_faces(drawn_faces(4, 0, 70, 95), scratch_ / "old");
  const Outcome measured =
      run({"agelens", "eval", old, "--cropped", "--model", "eigenface-groups", "--json"});
  const auto groups = nlohmann::json::parse(measured.out)["group_confusion"]["rows"];
  EXPECT_EQ(groups.size(), 11U);
  EXPECT_EQ(groups.back(), "60+");
}

TEST_F(Commands, RecogniseNamesOnlyThePeopleEnrolled) {
  ASSERT_EQ(run({"agelens", "gallery", labels_, "--cropped", "-o", model_}).status, 0);
  save_faces({drawn_face(2, 0, 1), drawn_face(30, 100, 1)}, scratch_ / "later");
  const Outcome seen =
      run({"agelens", "recognise", model_, scratch_ / "later/p0-1.jpg", scratch_ / "absent.jpg",
           scratch_ / "later/p100-1.jpg", "--cropped", "--json"});
  EXPECT_EQ(seen.status, 1);
  EXPECT_TRUE(holds(seen.err, "absent.jpg"));
  const size_t end = seen.out.find('\n');
  EXPECT_EQ(nlohmann::json::parse(seen.out.substr(0, end))["person"], "p0");
  const auto stranger = nlohmann::json::parse(seen.out.substr(end));
  EXPECT_EQ(stranger["verdict"], "unknown");
  EXPECT_TRUE(stranger["person"].is_null());
}

}  // namespace
}  // namespace agelens::testing
