#include <fmt/core.h>

#include "archive/media.hpp"
#include "archive/report/report.hpp"
#include "text/csv.hpp"

namespace agelens::testing {
namespace {

using Report = InFolder;

/// Opens a report in Chromium with no network, runs `script`, and returns what that passed to
/// `say`.
std::vector<std::string> in_browser(const std::string& page, const std::string& script) {
  write_file("driven.html", read_file(page) + R"(<script>
    const say = text => document.body.append(`\nsaid:${text}\n`);
    const set = (id, value) => { $(id).value = value; $(id).dispatchEvent(new Event("input", {bubbles: true})); };
    const click = name => [...document.querySelectorAll("button")].find(b => b.textContent === name).click();
    const firstRow = () => [...$("tbody tr").cells].map(cell => cell.textContent).join("|");
    onload = () => {)" + script +
                                "};</script>");
  std::vector<std::string> said;
  for (const std::string& line : lines_of(must(
           "HOME=$PWD DBUS_SESSION_BUS_ADDRESS=disabled: DBUS_SYSTEM_BUS_ADDRESS=disabled: "
           "chromium "
           "$([ $(id -u) != 0 ] || echo --no-sandbox) "  // As root it does not start otherwise.
           "--headless --disable-gpu --disable-background-networking --no-proxy-server "
           "--host-resolver-rules='MAP * ~NOTFOUND' --dump-dom driven.html"))) {
    if (line.starts_with("said:") && !line.starts_with("said:$")) said.push_back(line.substr(5));
  }
  return said;
}

bool has_chromium() {
  return shell("command -v chromium").status == 0;
}

/// 10,000 tracks in 50 inputs: a hundred of each age from 0 to 99, those of 99 unread.
std::vector<Result> crowd() {
  std::vector<Result> results(50);
  for (int i = 0; i < 10000; ++i) {
    Result& result = results[i / 200];
    result.source = fmt::format("camera-{:02}.mp4", i / 200);
    result.age_limit = 18;
    result.seconds = 3600;
    const int years = i % 100;
    const double start = i % 200 * 17.5;
    Event end{.type = EventType::kEnd,
              .source = result.source,
              .track = result.tracks.size() + 1,
              .start = start,
              .end = start + 5,
              .reason = EndReason::kLeft};
    const Verdict verdict = years < 13   ? Verdict::kUnder
                            : years < 23 ? Verdict::kUnsure
                                         : Verdict::kOver;
    if (years < 99) {
      end.age = Age{static_cast<float>(years), std::max(years - 5, 0), years + 5, 0, 9,
                    LimitCheck{0, verdict}};
    }
    result.tracks.push_back({end});
  }
  return results;
}

TEST_F(Report, ThePageSortsAndFiltersTenThousandTracks) {
  if (!has_chromium()) GTEST_SKIP() << "Chromium is not installed";
  write_report("r", crowd());
  EXPECT_THAT(
      in_browser("r/index.html", R"(
      say($("#summary").textContent); say($("#timeline").children.length);
      click("Next"); say(firstRow());
      click("Age"); click("Age"); say(firstRow());
      set("#under", 18); say($("#count").textContent);
      set("#verdict", "unsure"); say($("#count").textContent);
      set("#from", 20); set("#to", 21); set("#source", "CAMERA-07"); say($("#count").textContent);
      say([...document.querySelectorAll("#histogram g")].map(band => band.textContent)[4]);)"),
      ElementsAre(
          HasSubstr("10,000 tracks in 50 inputs, 50:00:00.0 of video. Against the age limit of 18: "
                    "1,300 under, 1,100 unsure, 7,600 over."),
          "50", "camera-00.mp4|101|0:29:10.0|0:29:15.0|0.0|0–5|9|under", HasSubstr("|98.0|"),
          "2,400 of 10,000", "1,100 of 10,000", "4 of 10,000", "420–24"));
}

TEST_F(Report, NamesStayTextAndThumbnailsComeOnlyOnRequest) {
  must(R"(mkdir '=<' && mv a.mp4 '=</script><!--<img src=x onerror=document.title=1>.mp4')");
  must("agelens annotate '=<' --report plain && agelens annotate '=<' --report faces --thumbnails");
  must("agelens report faces -o merged && agelens report faces -o kept --thumbnails");
  const char* jpeg = "\"/9j/";
  EXPECT_THAT(must("cat plain/* merged/*"), Not(HasSubstr(jpeg)));
  EXPECT_THAT(read_file("kept/index.html"), HasSubstr(jpeg));
  EXPECT_THAT(parse_csv(read_file("plain/tracks.csv")).at(1).fields[0],
              ::testing::StartsWith("'=</script>"));

  if (!has_chromium()) GTEST_SKIP() << "Chromium is not installed";
  EXPECT_THAT(in_browser("faces/index.html", R"(
      say(document.title); say(firstRow().includes("=<" + "/script><" + "!--<img src=x"));
      say($("tbody img").naturalWidth);)"),
              ElementsAre("agelens report", "true", "80"));
}

TEST_F(Report, RunsSpreadByGnuParallelMergeIntoTheReportOfOneRun) {
  if (shell("parallel --version | grep GNU").status != 0)
    GTEST_SKIP() << "GNU parallel is not installed";
  must("mkdir exports && cp a.mp4 exports/b.mp4 && cp a.mp4 'exports/c d.mp4' && mv a.mp4 exports");
  must("agelens annotate exports --age-limit 18 --report whole");
  must(
      "find exports -iname '*.mp4' | HOME=$PWD parallel --will-cite --joblog jobs.log "
      "--resume-failed "
      "agelens annotate {} --age-limit 18 --report runs/{#}");
  must("agelens report runs -o merged");
  EXPECT_GE(parse_csv(read_file("whole/tracks.csv")).size(), 4);
  EXPECT_EQ(must("cat merged/*"), must("cat whole/*"));

  must("agelens report runs whole merged/results.json -o twice");
  EXPECT_EQ(must("cat twice/*"), must("cat whole/*"));
}

TEST_F(Report, ADamagedRunIsNamedInTheMergedReport) {
  const std::string sample = read_file(source_dir() / "tests/archive/results-1.json");
  must("mkdir -p runs/good runs/cut runs/newer runs/deep runs/failed");
  write_file("runs/good/results.json", sample);
  write_file("runs/cut/results.json", sample.substr(0, 99));
  write_file("runs/newer/results.json", R"({"format":"agelens-results","version":99})");
  write_file("runs/deep/results.json", std::string(200000, '[') + std::string(200000, ']'));
  const Outcome outcome = shell("agelens report runs -o merged");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(lines_of(outcome.err),
              ElementsAre(HasSubstr("runs/failed: holds no report"),
                          HasSubstr("cut/results.json: is truncated"),
                          HasSubstr("nested too deeply"), HasSubstr("newer agelens")));
  EXPECT_THAT(read_file("merged/index.html"), HasSubstr("runs/cut/results.json"));
  EXPECT_THAT(read_file("merged/tracks.csv"), HasSubstr(R"("door.mp4",7,1.200,6.400,)"));
  EXPECT_EQ(shell("agelens report runs/good -o runs/good").status, 2);
}

}  // namespace
}  // namespace agelens::testing
