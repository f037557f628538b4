#include <fmt/core.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "archive/mask/mask_plan.hpp"
#include "archive/media.hpp"

namespace agelens::testing {
namespace {

using Masking = InFolder;

/// A face that walks right, 10 pixels a frame at 10 fps.
cv::Rect2f walker(int frame) {
  return {10.0F * static_cast<float>(frame), 100, 40, 50};
}

Face seen(int frame, Verdict verdict, int samples) {
  return {{walker(frame)}, 1, {}, {}, {}, Age{.samples = samples, .limit = LimitCheck{0, verdict}}};
}

/// One letter a frame. In: absent (.), doubtful (d), unsure (?), under (u), over (o), over by a
/// fresh start (O). Out: whether the walker's middle is covered (#).
std::string covered(std::string_view story, const MaskRules& rules) {
  MaskPlan plan;
  int samples = 0;
  for (int frame = 0; const char letter : story) {
    FrameRecord record{.clock = frame / 10.0 * 1.001};
    samples = letter == 'O' ? 1 : samples + 1;
    const Verdict verdict = letter == '?'   ? Verdict::kUnsure
                            : letter == 'u' ? Verdict::kUnder
                                            : Verdict::kOver;
    if (letter == 'd') record.doubtful.push_back(walker(frame));
    if (letter != 'd' && letter != '.') record.faces.push_back(seen(frame, verdict, samples));
    plan.observe(record);
    ++frame;
  }
  std::string result;
  for (const auto& boxes : plan.boxes(rules)) {
    const cv::Point2f middle =
        centre_of(walker(static_cast<int>(result.size()))) + cv::Point2f(0.5F, 0);
    result +=
        std::ranges::any_of(boxes, [&](auto& box) { return box.contains(middle); }) ? '#' : '.';
  }
  return result;
}

TEST(MaskPlan, CoversAMovingFaceBeforeBetweenAndAfterItsSights) {
  EXPECT_EQ(covered("............ooo....ooo............", {}),
            "...############################...");
  EXPECT_EQ(covered("....d....", {}), "..####...");
}

TEST(MaskPlan, ShowsOnlyWhoEndsConfidentlyOver) {
  const MaskRules under_limit{.all = false};
  EXPECT_EQ(covered("???ooo", under_limit), "......");
  EXPECT_EQ(covered("ooo???", under_limit), "######");
  EXPECT_EQ(covered("???ooo", {.all = false, .hide = {1}}), "######");
  EXPECT_EQ(covered("uuuuuu", {.keep = {1}}), "......");
}

TEST(MaskPlan, AChildNeverInheritsALaterOver) {
  EXPECT_EQ(covered("uu?oooooooooooo", {.all = false}), "############...");
  EXPECT_EQ(covered("???Oooooooooooo", {.all = false}), "############...");
}

/// In how many frames there is detail where the face is.
int frames_showing(const std::string& video, const cv::Rect& face) {
  const std::vector<cv::Mat> frames = grey_frames(video);
  EXPECT_EQ(frames.size(), kClipFrames);
  return static_cast<int>(std::ranges::count_if(frames, [&](const cv::Mat& frame) {
    cv::Scalar mean;
    cv::Scalar deviation;
    cv::meanStdDev(frame(face), mean, deviation);
    return deviation[0] > 3;
  }));
}

Face the_face(const std::string& options) {
  return best_face(frames_in(must("agelens annotate a.mp4 --frames - " + options)).at(10));
}

TEST_F(Masking, HidesTheFaceInEveryFrameAndCarriesNoMetadata) {
  const cv::Rect face = the_face("--mask all -o c.mp4").box;
  EXPECT_EQ(frames_showing("a.mp4", face), kClipFrames);
  EXPECT_EQ(frames_showing("c.mp4", face), 0);

  ffmpeg("-i a.mp4 -frames 1 cover.jpg");
  ffmpeg(
      "-i a.mp4 -c copy -attach cover.jpg -metadata:s:t mimetype=image/jpeg a.mkv "
      "-c:v libvpx -deadline realtime -c:a flac -metadata:s:a title=Confidential flac.mkv");
  ffmpeg(
      "-i cover.jpg -i a.mp4 -map 1 -map 0 -map_metadata 1 -c copy -disposition:v:1 attached_pic "
      "art.mp4");
  must("agelens annotate a.mkv flac.mkv art.mp4 --mask all -o out");
  for (const std::string copy : {"c.mp4", "out/a.mkv", "out/flac.mkv", "out/art.mp4"}) {
    const std::string bytes = read_file(copy);
    for (const std::string& secret :
         {std::string("Confidential"), std::string("48.857"), std::string("loci"),
          read_file("cover.jpg").substr(1000, 32)}) {
      EXPECT_EQ(bytes.find(secret), std::string::npos) << copy << " holds " << secret;
    }
    EXPECT_EQ(must("ffprobe -v error -show_entries stream=codec_type -of csv=p=0 " + copy),
              "video\naudio\n");
  }
}

TEST_F(Masking, ACopyCarriesNoClosedCaptions) {
  using namespace std::string_literals;
  ffmpeg("-i a.mp4 -c copy a.h264");
  std::string stream = read_file("a.h264");
  stream.insert(stream.find("\0\0\1\x65"s),
                "\0\0\1\6\4\x0E\xB5\0\x31GA94\3\xC1\xFF\xFC\xC1\xC2\xFF\x80"s);
  write_file("a.h264", stream);
  must("agelens annotate a.h264 -o drawn.mp4 && agelens annotate a.h264 --mask all -o masked.mp4");
  for (const char* copy : {"drawn.mp4", "masked.mp4"}) {
    EXPECT_EQ(read_file(copy).find("GA94"), std::string::npos) << copy;
  }
}

TEST_F(Masking, AFaceThatShowsForThreeFramesIsMaskedInAll) {
  const cv::Rect face = the_face("").box;
  ffmpeg("-i a.mp4 -vf \"drawbox=t=fill:c=0x606060:enable='not(between(n,8,10))'\" brief.mp4");
  must("agelens annotate brief.mp4 --mask all -o c.mp4");
  EXPECT_EQ(frames_showing("brief.mp4", face), 3);
  EXPECT_EQ(frames_showing("c.mp4", face), 0);
}

TEST_F(Masking, APipeIsMaskedInOnePass) {
  ffmpeg("-i a.mp4 -c copy a.mkv");
  must("agelens annotate <(cat a.mkv) --mask all -o c.mp4");
  EXPECT_EQ(frames_showing("c.mp4", the_face("").box), 0);
}

TEST_F(Masking, ReviewOverrulesTheVerdictEitherWay) {
  const std::string adults = "--mask under-limit --age-limit 2 -o c.mp4 ";
  const Face adult = the_face(adults + "--report r");
  EXPECT_GT(frames_showing("c.mp4", adult.box), kClipFrames / 2);
  the_face(fmt::format("{} --reviewed r --hide {}", adults, adult.track));
  EXPECT_EQ(frames_showing("c.mp4", adult.box), 0);

  const std::string minors = "--mask under-limit --age-limit 99 -o c.mp4 ";
  const Face minor = the_face(minors + "--report r");
  EXPECT_EQ(frames_showing("c.mp4", minor.box), 0);
  the_face(fmt::format("{0} --reviewed r --keep 'a.mp4: {1}; {1},\r\n'", minors, minor.track));
  EXPECT_GT(frames_showing("c.mp4", minor.box), kClipFrames / 2);
}

TEST_F(Masking, TrackIdsFromAnotherRunUnmaskNobody) {
  must("agelens annotate a.mp4 --report plain && agelens annotate a.mp4 --mask all --report r");
  const std::string command = "agelens annotate a.mp4 --mask all -o c.mp4 --reviewed ";
  EXPECT_THAT(shell(command + "plain --keep 1").err, HasSubstr("track ids depend on the settings"));
  EXPECT_THAT(shell(command + "r --keep 999").err, HasSubstr("no track 999"));
  EXPECT_THAT(shell(command + "r --keep 1 --hide 1").err, HasSubstr("both kept and hidden"));
  must(R"(sed -i 's/"duration":/"duration":1/g' r/results.json)");
  EXPECT_THAT(shell(command + "r --keep 1").err, HasSubstr("not the one that was reviewed"));
  EXPECT_THAT(shell("touch a.mp4; " + command + "r --keep 1").err, HasSubstr("has changed"));
  EXPECT_FALSE(std::filesystem::exists("c.mp4"));
}

}  // namespace
}  // namespace agelens::testing
