// What cameras, phones and recorders write: containers, codecs, turns, times and sound.

#include <fmt/core.h>
#include <netinet/in.h>

#include <algorithm>
#include <cstring>

#include "archive/media.hpp"

namespace agelens::testing {
namespace {

namespace fs = std::filesystem;
using Recordings = InFolder;

std::vector<int> milliseconds_of(const std::vector<FrameRecord>& records) {
  std::vector<int> times(records.size());
  std::ranges::transform(records, times.begin(), [&](const FrameRecord& record) {
    return cvRound(1000 * (record.pts.value_or(-1) - records[0].pts.value_or(1)));
  });
  return times;
}

/// When a filter of FFmpeg's first reports `what`, in seconds.
double time_of(const std::string& what, const std::string& log) {
  const size_t at = log.find(what + ":");
  return at == std::string::npos ? NAN : std::stod(log.substr(at + what.size() + 1));
}

double seconds_of_sound(const std::string& video) {
  return std::stod(
      must("ffprobe -select_streams a -show_entries stream=duration -of csv=p=0 " + video));
}

TEST_F(Recordings, OfEveryKindKeepTheirShapeAndTimes) {
  must("mkdir in && cp a.mp4 in");
  ffmpeg(
      "-i a.mp4 -c copy in/raw.h264 -c copy -output_ts_offset 95441.5 in/wraps.ts "
      "-c:v mjpeg -q:v 2 -pix_fmt yuvj422p -c:a pcm_alaw -ar 8000 in/webcam.avi "
      "-vf scale=160:240,setsar=2 in/narrow.mp4 -an -pix_fmt yuv420p10le in/deep.mkv "
      "-vf fps=20,interlace -flags +ildct in/interlaced.mp4 "
      "-vf \"select='not(between(n,4,9))'\" -vsync vfr in/variable.mp4 -vf transpose=1 side.mp4");
  ffmpeg("-i side.mp4 -c copy -metadata:s:v rotate=90 in/phone.mov");
  const auto analysed = by_source(must("agelens annotate in -o out --frames - --min-size 60"));
  const auto copied = by_source(must("agelens annotate out --frames - --min-size 60"));
  ASSERT_EQ(analysed.size(), 9);
  ASSERT_EQ(copied.size(), 9);

  const cv::Rect2f place = best_face(analysed.at("in/a.mp4").at(3)).box;
  const auto is_in_place = [&](const Face& face) { return overlap(face.box, place) > 0.5; };
  auto copy = copied.begin();
  for (const auto& [source, records] : analysed) {
    SCOPED_TRACE(source);
    std::vector<int> times;
    for (int i = 0; i < kClipFrames; ++i) {
      if (source != "in/variable.mp4" || i < 4 || i > 9) times.push_back(100 * i);
    }
    for (const std::vector<FrameRecord>& video : {records, copy++->second}) {
      EXPECT_EQ(milliseconds_of(video), times);
      for (const FrameRecord& frame : video)
        EXPECT_EQ(cv::Size(frame.width, frame.height), cv::Size(320, 240));
      EXPECT_TRUE(std::ranges::any_of(video[3].faces, is_in_place));
    }
  }
}

TEST_F(Recordings, MatroskaIsTurnedAsItsProjectionSays) {
  using namespace std::string_literals;
  const cv::Rect2f place =
      best_face(frames_in(must("agelens annotate a.mp4 --frames -")).at(1)).box;
  // Each filter's inverse, as a yaw and a roll in big-endian floats.
  for (const auto& [filter, yaw, roll] : {std::tuple{"transpose=clock", "\0\0"s, "\x42\xB4"s},
                                          {"transpose=cclock", "\0\0"s, "\xC2\xB4"s},
                                          {"transpose=cclock_flip", "\x43\x34"s, "\x42\xB4"s},
                                          {"vflip", "\x43\x34"s, "\x43\x34"s}}) {
    // FFmpeg 5 writes no projection, so one takes the place of the element on colour.
    ffmpeg(fmt::format(
        "-i a.mp4 -an -frames 2 -vf {} -write_crc32 0 -color_range tv -colorspace bt709 "
        "-color_trc bt709 -color_primaries bt709 t.mkv",
        filter));
    std::string bytes = read_file("t.mkv");
    const size_t colour = bytes.find("\x55\xB0\x98");
    ASSERT_NE(colour, std::string::npos);
    bytes.replace(colour, 19,
                  fmt::format("\x76\x70\x98\x76\x73\x84{0}{2}\x76\x75\x84{1}{2}\xEC\x88", yaw, roll,
                              "\0\0"s));
    write_file("t.mkv", bytes);
    const FrameRecord frame = frames_in(must("agelens annotate t.mkv --frames -")).at(1);
    EXPECT_EQ(frame.width, 320) << filter;
    EXPECT_GT(overlap(best_face(frame).box, place), 0.7) << filter;
  }
}

TEST_F(Recordings, AnMp4IsTurnedAndMirroredAsItsMatrixSays) {
  must("mkdir in");
  const std::map<std::string, std::array<int, 4>> inverses = {
      {"null", {1, 0, 0, 1}},         {"hflip", {-1, 0, 0, 1}},
      {"vflip", {1, 0, 0, -1}},       {"hflip,vflip", {-1, 0, 0, -1}},
      {"transpose=0", {0, 1, 1, 0}},  {"transpose=1", {0, -2, 2, 0}},
      {"transpose=2", {0, 1, -1, 0}}, {"transpose=3", {0, -1, -1, 0}}};
  for (const auto& [filter, matrix] : inverses) {
    const std::string name = "in/" + filter + ".mp4";
    ffmpeg(fmt::format("-i a.mp4 -an -frames 2 -vf {} {}", filter, name));
    std::string bytes = read_file(name);
    for (int i = 0; i < 4; ++i) {
      const uint32_t entry = htonl(matrix.at(i) * 0x10000);
      std::memcpy(&bytes.at(bytes.rfind("tkhd") + std::array{44, 48, 56, 60}.at(i)), &entry, 4);
    }
    write_file(name, bytes);
  }
  const auto sources = by_source(must("agelens annotate in --frames -"));
  ASSERT_EQ(sources.size(), inverses.size());
  const cv::Rect2f place = best_face(sources.at("in/null.mp4").at(1)).box;
  for (const auto& [source, frames] : sources) {
    EXPECT_GT(overlap(best_face(frames.at(1)).box, place), 0.7) << source;
  }
}

TEST_F(Recordings, CodecsThatPaintOverTheirLastFrameKeepTheirTimes) {
  must("mkdir in");
  ffmpeg(
      "-t 0.3 -i a.mp4 -an -c:v qtrle in/a.mov -an -c:v msvideo1 in/a.avi "
      "-an -c:v flashsv in/a.flv");
  const auto sources = by_source(must("agelens annotate in --frames -"));
  ASSERT_EQ(sources.size(), 3);
  for (const auto& [source, frames] : sources) {
    EXPECT_THAT(milliseconds_of(frames), ElementsAre(0, 100, 200)) << source;
  }
}

TEST_F(Recordings, APipeIsRefusedAsItsFileWouldBe) {
  ffmpeg("-t 0.3 -i a.mp4 -strict -1 -pix_fmt yuv420p10le deep.y4m plain.y4m");
  write_file("huge.y4m", "YUV4MPEG2 W99999999999 H6 F25:1 C420\nFRAME\n");
  EXPECT_EQ(frames_in(must("cat plain.y4m | agelens annotate - --frames -")).size(), 3);
  EXPECT_THAT(shell("cat deep.y4m | agelens annotate -").err,
              ::testing::ContainsRegex("stdin: is Y4M in other than 8-bit.*ffmpeg -i - "));
  EXPECT_THAT(shell("cat huge.y4m | agelens annotate -").err, HasSubstr("the limit is 16384"));
}

TEST_F(Recordings, PaddingAfterATransportStreamIsNoCut) {
  ffmpeg("-i a.mp4 -c copy a.ts");
  fs::resize_file("a.ts", fs::file_size("a.ts") + 4096);
  EXPECT_EQ(frames_in(must("agelens annotate a.ts --frames -")).size(), kClipFrames);
}

TEST_F(Recordings, WhatGStreamerWouldCrashOnHangOnOrMisreadIsRefused) {
  must("mkdir in && cp a.mp4 in/whole.mp4");
  ffmpeg(
      "-t 0.3 -i a.mp4 -an -c:v ffv1 -pix_fmt gray10le in/grey.mkv -an -c:v ffv1 -pix_fmt yuv440p "
      "in/440.mkv "
      "-an -c:v libx265 -preset ultrafast -pix_fmt gray10le in/infrared.mp4 "
      "-strict -1 -pix_fmt yuv420p10le in/deep.y4m -f gif in/gif.mp4 -c:v copy -c:a pcm_s16le -ac "
      "8 in/eight.mov");
  const Outcome outcome = shell("agelens annotate in -o out");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(lines_of(outcome.err), ::testing::Each(HasSubstr("convert it with: ffmpeg")));
  EXPECT_EQ(lines_of(outcome.err).size(), 6);
  EXPECT_EQ(names_in("out"), Names{"whole.mp4"});
}

TEST_F(Recordings, ACopyOfATimeLapseKeepsItsTimes) {
  ffmpeg("-t 0.3 -i a.mp4 -an -vf setpts=PTS*600 -vsync vfr slow.mkv");
  EXPECT_EQ(shell("agelens annotate slow.mkv -o c.mp4").err, "");
  EXPECT_THAT(milliseconds_of(frames_in(must("agelens annotate c.mp4 --frames -"))),
              ElementsAre(0, 60000, 120000));
}

TEST_F(Recordings, ATrimmedMp4KeepsItsEnd) {
  ffmpeg("-i a.mp4 -g 8 keys.mp4");
  ffmpeg("-ss 0.7 -i keys.mp4 -c copy trimmed.mp4");
  EXPECT_EQ(frames_in(must("agelens annotate trimmed.mp4 --frames - -o c.mp4")).size(), 13);
  EXPECT_NEAR(seconds_of_sound("c.mp4"), 1.3, 0.05);
}

TEST_F(Recordings, ATrackMuchShorterThanItsMp4IsKept) {
  must("mkdir in");
  ffmpeg(
      "-i a.mp4 -c:v copy -af apad=whole_dur=12 in/long-sound.mp4 "
      "-c:v copy -af atrim=0:0.3 in/short-sound.mp4 -c copy -output_ts_offset 20 in/late.mp4");
  const auto sources = by_source(must("agelens annotate in -o out --frames -"));
  ASSERT_EQ(sources.size(), 3);
  for (const auto& [source, frames] : sources) EXPECT_EQ(frames.size(), kClipFrames) << source;
  EXPECT_NEAR(seconds_of_sound("out/long-sound.mp4"), 12, 0.1);
  EXPECT_NEAR(seconds_of_sound("out/short-sound.mp4"), 0.3, 0.1);
  EXPECT_NEAR(seconds_of_sound("out/late.mp4"), 2, 0.1);
}

TEST_F(Recordings, SoundFromMatroskaKeepsItsRate) {
  for (const int rate : {16000, 96000}) {
    ffmpeg(fmt::format("-i a.mp4 -c:v copy -c:a aac -ar {} a.mkv", rate));
    EXPECT_EQ(must("agelens annotate - -o c.mkv <a.mkv >&2 && "
                   "ffprobe -select_streams a -show_entries stream=sample_rate -of csv=p=0 c.mkv"),
              fmt::format("{}\n", rate));
  }
}

/// MPEG's table of streams, with the checksum that ends it.
std::string with_checksum(std::string table) {
  uint32_t sum = UINT32_MAX;
  for (const uint8_t byte : table) {
    sum ^= uint32_t{byte} << 24;
    for (int bit = 0; bit < 8; ++bit) sum = sum << 1 ^ (sum >> 31) * 0x04C11DB7;
  }
  for (const int shift : {24, 16, 8, 0}) table += static_cast<char>(sum >> shift);
  return table;
}

/// Gives the last track in a transport stream's tables the type 0x90, as recorders do with G.711.
/// `before` and `after` are the table around that type.
std::string with_private_sound(std::string stream, const std::string& before,
                               const std::string& after) {
  const std::string plain = with_checksum(before + '\3' + after);
  const std::string altered = with_checksum(before + '\x90' + after);
  for (size_t at = 0; (at = stream.find(plain, at)) != std::string::npos;)
    stream.replace(at, plain.size(), altered);
  return stream;
}

TEST_F(Recordings, SoundOfAPrivateTypeIsNotLostInSilence) {
  using namespace std::string_literals;
  ffmpeg(
      "-i a.mp4 -c:v copy -c:a mp2 -map_metadata -1 plain.ts -c copy -an mute.ts "
      "-r 25 -f vob plain.ps -r 25 -an -f vob mute.ps");
  write_file("private.ts", with_private_sound(read_file("plain.ts"),
                                              "\2\xB0\x17\0\1\xC1\0\0\xE1\0\xF0\0\x1B\xE1\0\xF0\0"s,
                                              "\xE1\1\xF0\0"s));
  const std::string map =
      with_checksum("\0\0\1\xBC\0\x12\xE0\xFF\0\0\0\x08\2\xE0\0\0\x90\xC0\0\0"s);
  write_file("private.ps", read_file("plain.ps").insert(14, map));

  for (const std::string ending : {".ts", ".ps"}) {
    const Outcome outcome = shell("agelens annotate -o c.mp4 private" + ending);
    EXPECT_EQ(outcome.status, 1) << ending;
    EXPECT_THAT(outcome.err, HasSubstr("sound of a private type"));
    EXPECT_FALSE(fs::exists("c.mp4"));
    must(
        fmt::format("agelens annotate plain{0} mute{0} -o out && agelens annotate private{0} "
                    "--no-audio -o d.mp4",
                    ending));
    EXPECT_NEAR(seconds_of_sound("out/plain" + ending + ".mp4"), 2, 0.2);
    EXPECT_THAT(shell("cat private" + ending + " | agelens annotate - -o c.mp4").err,
                HasSubstr("sound of a private type"));
    must("cat plain" + ending + " | agelens annotate - -o d.mp4");
  }
}

TEST_F(Recordings, SoundOfAPrivateTypeIsNotLostBesideOtherSound) {
  using namespace std::string_literals;
  ffmpeg("-i a.mp4 -map 0:v -map 0:a -map 0:a -c:v copy -c:a mp2 -map_metadata -1 two.ts");
  must("agelens annotate two.ts -o whole.mp4");
  write_file("private.ts",
             with_private_sound(read_file("two.ts"),
                                "\2\xB0\x1C\0\1\xC1\0\0\xE1\0\xF0\0\x1B\xE1\0\xF0\0\3\xE1\1\xF0\0"s,
                                "\xE1\2\xF0\0"s));
  EXPECT_THAT(shell("agelens annotate private.ts -o c.mp4").err,
              HasSubstr("sound of a private type"));
}

TEST_F(Recordings, AChangeOfSizeIsFollowedAndAChangeOfCodecIsNamed) {
  ffmpeg(
      "-i a.mp4 -c copy 1.ts -c:v libx264 -c:a copy -s 480x360 -output_ts_offset 2 2.ts "
      "-output_ts_offset 2 mpeg2.ts");
  must("cat 1.ts 2.ts > size.ts; cat 1.ts mpeg2.ts > codec.ts");
  const auto frames = frames_in(must("agelens annotate size.ts --frames - --mask all -o c.mkv"));
  ASSERT_EQ(frames.size(), 2 * kClipFrames);
  EXPECT_EQ(frames.back().width, 480);
  EXPECT_EQ(grey_frames("c.mkv").size(), 2 * kClipFrames);
  const Outcome outcome = shell("agelens annotate codec.ts -o d.mp4");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("ffmpeg -i 'codec.ts'"));
}

TEST_F(Recordings, AStreamWithNoRateGetsNoInventedTimes) {
  ffmpeg("-i a.mp4 -f mjpeg raw.mjpeg");
  const auto frames = frames_in(must("agelens annotate raw.mjpeg --frames -"));
  ASSERT_EQ(frames.size(), kClipFrames);
  EXPECT_FALSE(frames.back().pts);
  EXPECT_THAT(shell("agelens annotate raw.mjpeg -o c.mp4").err, HasSubstr("ffmpeg -r RATE"));
  EXPECT_FALSE(fs::exists("c.mp4"));
}

TEST_F(Recordings, SoundStaysInStepWithThePicture) {
  // The picture turns white after one second, and a tone starts.
  ffmpeg(
      "-f lavfi -i \"color=black:64x64:25:d=2,negate=enable='gte(t,1)'\" "
      "-f lavfi -i \"aevalsrc='gte(t,1)*sin(3000*t)':d=2:s=48000\" "
      "s.mp4 -c:v libx264 -c:a mp2 s.ts -c:a pcm_s16le s.mkv");
  for (const auto& [from, to] : {std::pair{"s.mp4", "c.mp4"},
                                 {"s.mp4", "c.mkv"},
                                 {"s.mp4", "c.webm"},
                                 {"s.ts", "c.mp4"},
                                 {"s.mkv", "c.mov"}}) {
    const std::string log = must(fmt::format(
        "agelens annotate {} -o {} && ffmpeg -i {} -vf blackdetect=0.1 -af silencedetect=-20dB:0.1 "
        "-f null - 2>&1",
        from, to, to));
    EXPECT_NEAR(time_of("silence_end", log), time_of("black_end", log), 0.04) << from << " " << to;
  }
  EXPECT_THAT(must("agelens annotate s.mp4 --no-audio -o - | ffprobe - 2>&1"),
              ::testing::AllOf(HasSubstr("Video: h264"), Not(HasSubstr("Audio"))));
}

TEST_F(Recordings, ThatAreTruncatedGivePartialResultsAndNoCopy) {
  must("mkdir in && cp a.mp4 in/cut.mp4 && cp a.mp4 in/whole.mp4");
  ffmpeg(
      "-i a.mp4 -c copy in/cut.mkv -c copy -live 1 in/cut-live.mkv -c copy in/cut.ts -c:v mjpeg "
      "in/cut.avi -c copy in/cut.flv -q:v 2 in/cut.wmv -q:v 2 -r 25 in/cut.mpg -q:v 2 -r 25 "
      "in/cut.vob "
      "-an -q:v 7 -page_duration 100000 in/cut.ogv in/cut.y4m");
  ASSERT_EQ(shell("agelens annotate in").status, 0);
  for (const fs::path& file : fs::directory_iterator("in")) {
    if (file != "in/whole.mp4") fs::resize_file(file, fs::file_size(file) * 3 / 4 | 1);
  }
  const Outcome outcome = shell("agelens annotate in -o out --frames f.jsonl");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(lines_of(outcome.err), ::testing::Each(HasSubstr("is truncated after")));
  EXPECT_EQ(lines_of(outcome.err).size(), 11);
  const auto sources = by_source(read_file("f.jsonl"));
  EXPECT_EQ(sources.size(), 12);
  EXPECT_EQ(sources.at("in/whole.mp4").size(), kClipFrames);
  EXPECT_EQ(names_in("out"), Names{"whole.mp4"});
}

}  // namespace
}  // namespace agelens::testing
