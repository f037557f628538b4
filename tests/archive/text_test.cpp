#include <random>

#include "archive/media.hpp"
#include "base/error.hpp"
#include "common/table.hpp"
#include "text/csv.hpp"

namespace agelens::testing {
namespace {

TEST(Csv, FormulasStayTextAndNumbersStayNumbers) {
  EXPECT_EQ(csv_row({"=1+1", " @x", "a\"b,c", -3, {-1.25, 1}, {}}),
            R"("'=1+1","' @x","a""b,c",-3,-1.2,)"
            "\n");
}

TEST(Csv, AnyTextComesBack) {
  std::mt19937 random(1);
  const std::string_view letters = "a=+-@'\",; \t\r\n\xff";
  for (int round = 0; round < 2000; ++round) {
    std::string text(random() % 6, ' ');
    for (char& letter : text) letter = letters[random() % letters.size()];
    const std::vector<CsvRow> rows = parse_csv(csv_row({1, text}));
    ASSERT_EQ(rows.size(), 1) << text;
    EXPECT_EQ(csv_text(rows[0].fields.at(1)), text);
  }
}

TEST(Csv, CountsLinesOfEveryEnding) {
  const std::vector<CsvRow> rows = parse_csv("\xEF\xBB\xBFx;y\r\n\r\n1; 2\r;\n3;5\" disc", ';');
  ASSERT_EQ(rows.size(), 4);
  EXPECT_THAT(rows[0].fields, ElementsAre("x", "y"));
  EXPECT_THAT(rows[1].fields, ElementsAre("1", "2"));
  EXPECT_EQ(rows[1].line, 3);
  EXPECT_THAT(rows[3].fields, ElementsAre("3", "5\" disc"));
  EXPECT_EQ(rows[3].line, 5);
  EXPECT_THROW(parse_csv("a\n\"b\nc\n"), Error);
}

TEST(Table, AlignsWideLettersAndDisarmsEscapes) {
  Table table({"name", "n"});
  table.add({"東京", "100"});
  table.add({"\033[2J\xff", "7"});
  EXPECT_EQ(table.text(), "name     n\n東京   100\n?[2J?    7\n");
}

}  // namespace
}  // namespace agelens::testing
