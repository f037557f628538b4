#include <fmt/core.h>

#include <csignal>
#include <thread>

#include "archive/media.hpp"
#include "rig/cameras.hpp"
#include "rig/process.hpp"

namespace agelens::testing {
namespace {

using Live = InFolder;

TEST_F(Live, CtrlCEndsACameraStreamWithWholeOutputs) {
  const Cameras cameras({"--password", "hunter2", "sound=X"});
  Process annotate({"agelens", "annotate", cameras.url("sound", "user:hunter2@"), "-o", "c.mp4",
                    "--frames", "f.jsonl", "--events", "-"});
  ASSERT_TRUE(eventually([&] { return annotate.output().find("\"years\"") != std::string::npos; }))
      << annotate.output();
  // `timeout` signals its child, and then the whole group.
  annotate.signal(SIGINT);
  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  annotate.signal(SIGINT);
  ASSERT_EQ(annotate.wait(), 0) << annotate.output();
  EXPECT_THAT(annotate.output(), HasSubstr(R"("type":"end")"));
  EXPECT_THAT(annotate.output() + read_file("f.jsonl"), Not(HasSubstr("hunter2")));
  EXPECT_EQ(grey_frames("c.mp4", {256, 192}).size(), frames_in(read_file("f.jsonl")).size());
}

TEST_F(Live, APasswordIsInNoMessage) {
  const Outcome outcome =
      shell(fmt::format("agelens annotate 'rtsp://admin:hunter2@127.0.0.1:{}/door?token=hunter2"
                        "&loginpas=hunter2&psw=hunter2'",
                        reserve_port()));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("rtsp://127.0.0.1:"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("hunter2")));
}

}  // namespace
}  // namespace agelens::testing
