#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <csignal>
#include <random>
#include <set>
#include <thread>

#include "record/names.hpp"
#include "support/expect.hpp"
#include "support/support.hpp"
#include "watch/metrics.hpp"
#include "watch/report/messages.hpp"

namespace agelens::testing {
namespace {

using namespace watch;
namespace fs = std::filesystem;

/// Plays one track at ten frames a second, and returns the frames that raised an alert. In the
/// zone: `u` under, `?` unsure, `o` over, `n` no age yet. `-` is outside it, and `.` hidden.
std::vector<int> alerts_in(const std::string& script, Alerter& alerter) {
  std::vector<int> frames;
  for (int i = 0; i < static_cast<int>(script.size()); ++i) {
    const char state = script[i];
    FrameRecord record{.clock = 0.1 * i, .live = {1}};
    if (state != '.') {
      Face& face = record.faces.emplace_back();
      face.track = 1;
      if (state != '-') face.zones = {"aisle", "till"};
      const Verdict verdict = state == 'o'   ? Verdict::kOver
                              : state == '?' ? Verdict::kUnsure
                                             : Verdict::kUnder;
      if (state != 'n') face.age = Age{.limit = LimitCheck{.verdict = verdict}};
    }
    frames.insert(frames.end(), alerter.observe(record).size(), i);
  }
  return frames;
}

TEST(Alerter, FiresOnceForWhoeverStaysAndMayBeUnder) {
  const std::vector<std::pair<std::string, std::vector<int>>> cases = {
      {"uuuuuuuuuuuu", {5}},
      {"??????", {5}},
      {"nnnnnn", {5}},
      {"nnoooooooooo", {}},
      {"uuuu-uuuu-uu", {}},
      {"uuuuuu--uuuuuuuu", {5}},
      {"uuuuuu....................uuuuuuuu", {5}},
      {"uuuu....................uuuu", {26}},
      {"oooooooo??oooooo???oooooo", {}},  // Such as a switch to infrared.
      {"???o???o???", {9}},
  };
  for (const auto& [script, frames] : cases) {
    Alerter alerter({{"till", 0.5}});
    EXPECT_EQ(alerts_in(script, alerter), frames) << script;
  }
}

TEST(Alerter, IsActiveWhileTheyAreThere) {
  for (const auto& [script, active] : std::map<std::string, bool>{{"uuu", false},
                                                                  {"uuuuuu..", true},
                                                                  {"uuuuuuo", true},
                                                                  {"uuuuuu-", false},
                                                                  {"??????ooooooo", false}}) {
    Alerter alerter({{"till", 0.5}});
    alerts_in(script, alerter);
    EXPECT_EQ(alerter.active("till"), active) << script;
    EXPECT_TRUE(alerter.observe({}).empty());
    EXPECT_FALSE(alerter.active("till"));
  }
}

TEST(Alerter, AJumpOfTheClockIsNoStay) {
  Alerter alerter({{"till", 2}});
  FrameRecord record{.faces = {Face()}};
  record.faces[0].zones = {"till"};
  for (const double clock : {0.0, 95443.7, 3.0, 3.1}) {
    record.clock = clock;
    EXPECT_TRUE(alerter.observe(record).empty());
  }
}

TEST(Shedder, BoundsTheLagAtAnyLoadAndCountsEveryFrame) {
  for (const auto& [decoding, analysis] :
       {std::pair(0.01, 0.05), std::pair(0.01, 0.3), std::pair(0.2, 0.05)}) {
    Shedder shedder;
    double now = 0;
    double worst = 0;
    bool intact = false;
    constexpr int kFrames = 5000;
    for (int i = 0; i < kFrames; ++i) shedder.arrive(0.1 * i);
    for (int i = 0; i < kFrames; ++i) {
      now = std::max(now, 0.1 * i);
      const bool decode = shedder.should_decode(now, i % 20 == 0);
      intact = decode && (intact || i % 20 == 0);
      ASSERT_EQ(intact, decode) << "a frame was decoded without the one before it";
      if (decode && shedder.should_analyse(now += decoding)) {
        worst = std::max(worst, (now += analysis) - 0.1 * i);
      }
    }
    const Load load = shedder.load();
    EXPECT_EQ(load.analysed + load.shed, kFrames);
    EXPECT_EQ(load.shed == 0, decoding + analysis < 0.1);
    EXPECT_GT(load.analysed, kFrames / 10);
    EXPECT_LT(worst, 1.35);
  }
}

TEST(Backoff, GrowsToABoundAndIsSlowAfterARefusal) {
  Backoff backoff;
  EXPECT_LE(backoff.after({}, 0), 0.5);
  for (int i = 0; i < 10000; ++i) ASSERT_LE(backoff.after({}, 1), 5);
  EXPECT_GT(backoff.after({}, 0), 3);
  EXPECT_LE(backoff.after({}, 3600), 0.5);
  EXPECT_EQ(backoff.after({.refused = true}, 0), 60);
}

template <class Store>
std::string failure_to_save(Store& store, rlim_t limit) {
  return error_of([&] {
    const FileLimit full(limit);
    store.save();
  });
}

Event visit(const std::string& utc, float years, const std::string& camera = "door") {
  return {.source = camera, .utc = utc_from_text(utc + ":00.000Z"), .age = Age{.years = years}};
}

const std::string kHeader = "hour,hour_utc,camera,zone,age_band,count\n";

class Counts : public ::testing::Test {
 protected:
  /// As one run of the program.
  void count(const std::vector<Event>& visits, const std::string& timezone = "UTC") {
    HourlyCounts counts({scratch.path(), {18, 25}, timezone});
    for (const Event& event : visits) counts.add(event);
    counts.save();
  }
  /// Without its header and quotes.
  std::string day(const std::string& date) {
    std::string text = read_file(scratch / (date + ".csv"));
    std::erase(text, '"');
    return text.starts_with(kHeader) ? text.substr(kHeader.size()) : "no header";
  }
  Scratch scratch;
};

TEST_F(Counts, GoByCameraZoneAndBand) {
  Event ageless = visit("2027-01-02T10:05", 0);
  ageless.age.reset();
  ageless.entered = {"till"};
  count({visit("2027-01-02T10:00", 17.9), visit("2027-01-02T10:59", 18),
         visit("2027-01-02T10:30", 24.9), visit("2027-01-02T11:00", 25), ageless});
  EXPECT_EQ(day("2027-01-02"),
            "2027-01-02T10:00:00+00:00,2027-01-02T10:00:00Z,door,,0 to 17,1\n"
            "2027-01-02T10:00:00+00:00,2027-01-02T10:00:00Z,door,,18 to 24,2\n"
            "2027-01-02T10:00:00+00:00,2027-01-02T10:00:00Z,door,,unknown,1\n"
            "2027-01-02T10:00:00+00:00,2027-01-02T10:00:00Z,door,till,unknown,1\n"
            "2027-01-02T11:00:00+00:00,2027-01-02T11:00:00Z,door,,25 and over,1\n");
}

TEST_F(Counts, NoHourIsDoubledByARestartAClockStepOrDaylightSaving) {
  count({visit("2027-10-31T00:30", 30), visit("2027-10-31T01:30", 30)}, "Europe/Berlin");
  count({visit("2027-10-31T00:10", 30)}, "Europe/Berlin");
  EXPECT_EQ(day("2027-10-31"),
            "2027-10-31T02:00:00+02:00,2027-10-31T00:00:00Z,door,,25 and over,2\n"
            "2027-10-31T02:00:00+01:00,2027-10-31T01:00:00Z,door,,25 and over,1\n");
}

TEST_F(Counts, HoursAndDaysAreLocal) {
  count({visit("2027-01-01T18:45", 30)}, "Asia/Kolkata");
  EXPECT_EQ(day("2027-01-02"),
            "2027-01-02T00:00:00+05:30,2027-01-01T18:30:00Z,door,,25 and over,1\n");
}

TEST_F(Counts, NamesStayTextOverRestarts) {
  for (int run = 0; run < 2; ++run) count({visit("2027-01-02T10:00", 30, "=1+1, \"a\" ")});
  EXPECT_TRUE(
      holds(read_file(scratch / "2027-01-02.csv"), R"("'=1+1, ""a"" ","","25 and over",2)"));
}

TEST_F(Counts, ReadWhatASpreadsheetSavedOrKeepItAside) {
  const std::string hour = "2027-01-02T10:00:00+00:00;2027-01-02T10:00:00Z";
  write_file(scratch / "2027-01-02.csv",
             "\xEF\xBB\xBFhour;hour_utc;camera;zone;age_band;count\r\n" + hour +
                 ";door;;25 and over;7\r\n;;;;;\r\n");
  count({visit("2027-01-02T10:00", 30)});
  EXPECT_TRUE(holds(day("2027-01-02"), "25 and over,8\n"));

  const std::string edited = kHeader + "02.01.2027 10:00,02.01.2027 10:00,door,,25 and over,8\n";
  write_file(scratch / "2027-01-02.csv", edited);
  count({visit("2027-01-02T10:00", 30)});
  EXPECT_EQ(read_file(scratch / "2027-01-02.csv.edited-1"), edited);
  EXPECT_TRUE(holds(day("2027-01-02"), "25 and over,1\n"));
}

TEST_F(Counts, WaitOutAFullDisk) {
  count({visit("2027-01-02T10:00", 30)});
  const std::string before = day("2027-01-02");
  HourlyCounts counts({scratch.path(), {18, 25}, "UTC"});
  counts.add(visit("2027-01-02T10:00", 30));
  EXPECT_TRUE(holds(failure_to_save(counts, 50), "2027-01-02.csv: cannot be written"));
  EXPECT_EQ(day("2027-01-02"), before);
  counts.save();
  counts.save();
  EXPECT_TRUE(holds(day("2027-01-02"), "25 and over,2\n"));
}

TEST_F(Counts, NinetyDaysAddUp) {
  HourlyCounts counts({scratch.path(), {18, 25}, "America/New_York"});
  std::mt19937 random(1);
  constexpr int kVisits = 2000;
  for (int i = 0; i < kVisits; ++i) {
    Event event = visit("2027-01-01T05:00", static_cast<float>(random() % 80));
    event.utc = event.utc.value_or(0) + static_cast<double>(random() % (90 * 86400 - 3600));
    counts.add(event);
    if (i == kVisits / 2) counts.save();
  }
  counts.save();
  int days = 0;
  long sum = 0;
  for (const auto& file : fs::directory_iterator(scratch.path())) {
    std::istringstream rows(day(file.path().stem()));
    for (std::string row; std::getline(rows, row);)
      sum += std::stol(row.substr(row.rfind(',') + 1));
    ++days;
  }
  EXPECT_EQ(days, 90);
  EXPECT_EQ(sum, kVisits);
}

TEST_F(Counts, AndEventsStayWholeThroughKillsAtAnyMoment) {
  void* const shared =
      mmap(nullptr, sizeof(long), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  auto& saved = *new (shared) std::atomic<long>(0);
  const std::string line = '{' + std::string(9000, 'x') + '}';  // Longer than a page.
  std::mt19937 random(1);
  for (int kills = 1; kills <= 40; ++kills) {
    const long before = saved;
    const pid_t writer = fork();
    ASSERT_GE(writer, 0);
    if (writer == 0) {
      for (EventFile events(scratch / "events");; ++saved) {
        events.add(line);
        events.save();
        count({visit("2027-01-02T10:00", 30)});
      }
    }
    while (saved == before && waitpid(writer, nullptr, WNOHANG) == 0) std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 3000));
    kill(writer, SIGKILL);
    waitpid(writer, nullptr, 0);

    const std::string row = day("2027-01-02");
    ASSERT_TRUE(row.starts_with("2027") && row.find('\n') == row.size() - 1) << row;
    const long counted = std::stol(row.substr(row.rfind(',') + 1));
    ASSERT_TRUE(counted >= saved && counted <= saved + kills) << counted << " of " << saved;
  }
  std::istringstream lines(read_file(scratch / "events"));
  long whole = 0;
  for (std::string found; std::getline(lines, found); whole += found == line ? 1 : 0) {
    ASSERT_TRUE(line.starts_with(found)) << "a torn line has spoilt the next";
  }
  EXPECT_GE(whole, saved);
  munmap(shared, sizeof(long));
}

TEST(EventFile, HoldsWholeLinesThroughAFullDiskACrashAndRotation) {
  const Scratch scratch;
  write_file(scratch / "e", "torn");
  EventFile file(scratch / "e", 24);
  file.add("first line");
  EXPECT_TRUE(holds(failure_to_save(file, 8), "File too large"));
  EXPECT_EQ(read_file(scratch / "e"), "torn\n");
  file.add("second line");
  file.add("one too many");
  file.save();
  EXPECT_EQ(read_file(scratch / "e"), "torn\nfirst line\nsecond line\n");
  EXPECT_EQ(file.dropped(), 1);
  fs::rename(scratch / "e", scratch / "e.1");
  file.add("third line");
  file.save();
  EXPECT_EQ(read_file(scratch / "e"), "third line\n");
}

TEST(Discovery, GivesAnyNamesValidAndDistinctIds) {
  std::set<std::string> topics;
  for (const char* name : {"a b", "a_b", "a-b", "a/b", "a_20b", "Tür", "{{ 1 }}\"#+"}) {
    const CameraConfig camera{.name = name, .alert_after = {{name, 1}}};
    for (const auto& [topic, payload] : discovery({.topic = "shop/1"}, camera, false)) {
      EXPECT_TRUE(g_regex_match_simple("^homeassistant/[a-z_]+(/[A-Za-z0-9_-]+){2}/config$",
                                       topic.c_str(), {}, {}))
          << topic;
      topics.insert(topic);
    }
  }
  EXPECT_EQ(topics.size(), 7 * 4);
}

TEST(Metrics, EscapeNames) {
  const Outputs outputs({});
  EXPECT_TRUE(holds(metrics_text({{R"(a"}\ 1)", {.online = true}}}, outputs, false),
                    "\n"
                    R"(agelens_camera_up{camera="a\"}\\ 1"} 1)"
                    "\n"));
}

}  // namespace
}  // namespace agelens::testing
