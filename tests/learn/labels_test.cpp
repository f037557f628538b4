#include "learn/data/labels.hpp"

#include <gtest/gtest.h>

#include <opencv2/core.hpp>

#include "base/error.hpp"
#include "learn/data/saved_text.hpp"
#include "support/support.hpp"

namespace agelens {
namespace {

using testing::write_file;

class LabelFiles : public ::testing::Test {
 protected:
  LabelFiles() {
    create_directories(scratch_ / "photos");
    write_file(scratch_ / "photos/Ann.JPG", "");
    write_file(scratch_ / "photos/José.jpg", "");
  }

  Labels read(const std::string& bytes) {
    write_file(scratch_ / "labels.csv", bytes);
    return read_labels(scratch_ / "labels.csv");
  }

  std::string refusal(const std::string& bytes) {
    try {
      read(bytes);
    } catch (const Error& error) {
      return error.what();
    }
    return "accepted";
  }

  testing::Scratch scratch_;
};

std::string utf16(const std::u16string& text) {
  return {reinterpret_cast<const char*>(text.data()), 2 * text.size()};
}

TEST_F(LabelFiles, EverySpellingGivesTheCleanFilesResult) {
  for (const std::string& bytes : std::vector<std::string>{
           "file,age,person\nphotos/Ann.JPG,34.5,a\nphotos/José.jpg,7,b\n",
           "\uFEFFFile;AGE;Person\r\nphotos/Ann.JPG;34,5;a\r\n\r\n;;\r\nphotos/José.jpg;7;b",
           // NOLINTNEXTLINE(bugprone-suspicious-missing-comma)
           "Our \"staff, 2026\n\nperson\t age \tnote\tFile name\na\t34,5\tx, "
           "y\tphotos\\Ann.JPG\nb\t7\t\t.\\photos\\José.jpg\n",
           "sep=;\nfile;age;person;;\nC:\\Users\\me\\photos\\Ann.JPG;34,5;a;;"
           "\n\\\\nas\\x\\PHOTOS\\josé.JPG;7;b\n",
           "\"file\",\"age\",\"person\"\r\"photos/Ann.JPG\",\"34,5\",\" a \"\rphotos/José.jpg, "
           "7.0, b\r",
           utf16(u"\uFEFFfile\tage\tperson\r\nphotos/Ann.JPG\t34,5\ta\r\n"
                 u"photos/José.jpg\t7\tb\r\n"),
           "Caf\xE9\nfile;age;person;note\nphotos/Ann.JPG;34,5;a;\x80\nphotos/Jos\xE9.jpg;7;b\n",
           "file,age,person\nphotos/Ann.JPG,34.5 \u00A0,a\nphotos/JOSE\u0301.jpg,7,b\n"}) {
    SCOPED_TRACE(bytes);
    const Labels labels = read(bytes);
    ASSERT_EQ(labels.rows.size(), 2U);
    EXPECT_TRUE(labels.skipped.empty());
    EXPECT_EQ(labels.rows[0].file, scratch_ / "photos/Ann.JPG");
    EXPECT_EQ(labels.rows[1].file, scratch_ / "photos/José.jpg");
    EXPECT_EQ(labels.rows[0].age, 34.5F);
    EXPECT_EQ(labels.rows[1].age, 7);
    EXPECT_EQ(labels.rows[0].person + labels.rows[1].person, "ab");
  }
}

TEST_F(LabelFiles, ABadRowIsNamedByItsLine) {
  const Labels labels = read(
      "Title\r\n\r\nfile,age\r\na.jpg,3\r\n\r\nb.jpg,03-Sep\r\nc.jpg,34,5\r\nd.jpg,-1\r\ne.jpg,"
      "nan\r\n,4\r\nf.jpg,\r\n");
  EXPECT_EQ(labels.rows.size(), 1U);
  const std::vector<std::string> expected = {
      "line 6: the age '03-Sep'", "line 7: 3 fields", "line 8: the age",
      "line 9: the age",          "line 10: no file", "line 11: f.jpg has no age"};
  ASSERT_EQ(labels.skipped.size(), expected.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    EXPECT_NE(labels.skipped[i].why.find(expected[i]), std::string::npos) << labels.skipped[i].why;
    EXPECT_EQ(labels.skipped[i].faulty, i < 5);
  }
}

TEST_F(LabelFiles, WhatIsAmbiguousOrTooLargeIsRefusedWithItsCause) {
  for (const auto& [bytes, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "no header"},
           {"a.jpg,3\n", "no header"},
           {"file,age\n", "no labelled photo"},
           {"file,age,Age\na.jpg,3,4\n", "2 columns are headed 'age'"},
           {"file,age,person\na.jpg,34,5,ann\n", "4 fields under 3 headings"},
           {"file,age\na.jpg,3\n\"b.jpg,4\n", "line"},
           {std::string("PK\3\4\x14\0sheet", 11), "CSV UTF-8"},
           {"file,age\n\xC8\xE2\xE0\xED.jpg,7\n", "is not UTF-8 text; save"},
           {utf16(u"file,age\na.jpg,3\n"), "line 1 is not UTF-8"},
           {"file,age\n" + std::string(kMaxLabelRows + 1, '\n'), "limit of 1000000 rows"}}) {
    const std::string message = refusal(bytes);
    EXPECT_NE(message.find(cause), std::string::npos) << message;
    EXPECT_NE(message.find("labels.csv"), std::string::npos) << message;
  }
  resize_file(scratch_ / "labels.csv", kMaxLabelBytes + 1);
  EXPECT_THROW(read_labels(scratch_ / "labels.csv"), Error);
}

TEST_F(LabelFiles, NamesInACodePageTellPeopleApartButAreNotEnrolled) {
  const Labels labels = read("file,age,person\na.jpg,3,Ren\xE9\nb.jpg,4,Ren\xE8\nc.jpg,5,Ann\n");
  ASSERT_EQ(labels.rows.size(), 3U);
  EXPECT_NE(lower_case(labels.rows[0].person), lower_case(labels.rows[1].person));
  const Labels named = read_labels(scratch_ / "labels.csv", Needed::kPerson);
  EXPECT_EQ(named.rows.size(), 1U);
  EXPECT_NE(named.skipped.at(1).why.find("line 3: the person's name is not UTF-8"),
            std::string::npos);
}

TEST_F(LabelFiles, AnyDamageGivesSoundLabelsOrAnError) {
  cv::RNG random(1);
  const std::string alphabet = ",;\t\"\r\n\\/.:-e0 \xFF";
  int accepted = 0;
  for (int trial = 0; trial < 300; ++trial) {
    std::string bytes = "file,age,person\nphotos/Ann.JPG,34.5,a\n\"C:\\b.jpg\",7,b\n";
    for (int i = 0; i < 4; ++i) bytes[random(bytes.size())] = alphabet[random(alphabet.size())];
    if (refusal(bytes) != "accepted") continue;
    ++accepted;
    for (const Label& label : read(bytes).rows) EXPECT_TRUE(label.age >= 0 && label.age <= 125);
  }
  EXPECT_GT(accepted, 30);
}

TEST_F(LabelFiles, AFolderIsLabelledByItsNames) {
  for (const char* name :
       {"009A16b.JPG", "26_1_2_20170116.jpg.chip.jpg", "61_1_20170109142408075.jpg", "notes.txt",
        "._009A16b.JPG", "001_ann_lee.jpg", "12_3_2024.jpg"}) {
    write_file(scratch_ / "photos" / name, "");
  }
  const Labels labels = read_labels(scratch_.path());
  ASSERT_EQ(labels.rows.size(), 3U);
  EXPECT_EQ(labels.rows[0].person, "009");
  EXPECT_EQ(labels.rows[0].age, 16);
  EXPECT_EQ(labels.rows[1].age, 26);
  EXPECT_EQ(labels.rows[2].age, 61);
  EXPECT_EQ(labels.skipped.size(), 4U);
  EXPECT_EQ(read_labels(scratch_.path(), Needed::kPerson).rows[0].person, "photos");
}

TEST_F(LabelFiles, ALinkedFolderIsReported) {
  create_directory_symlink(scratch_ / "photos", scratch_ / "bob");
  const Labels labels = read_labels(scratch_.path(), Needed::kPerson);
  EXPECT_EQ(labels.rows.size(), 2U);
  ASSERT_EQ(labels.skipped.size(), 1U);
  EXPECT_NE(labels.skipped[0].why.find("bob: links"), std::string::npos);
}

TEST_F(LabelFiles, AGalleryIgnoresAges) {
  write_file(scratch_ / "labels.csv", "file,age,person\nphotos/Ann.JPG,n/a,ann\n");
  EXPECT_EQ(read_labels(scratch_ / "labels.csv", Needed::kPerson).rows.at(0).person, "ann");
}

}  // namespace
}  // namespace agelens
