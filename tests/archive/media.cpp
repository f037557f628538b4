#include "archive/media.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"

namespace agelens::testing {

namespace fs = std::filesystem;

const fs::path& clip() {
  static const Scratch scratch;
  static const fs::path path = [] {
    ffmpeg(fmt::format(
        "-t 2 -i {} -vf fps=10,crop=256:192:114:82,scale=320:240,setsar=1 -preset veryfast -ac 1 "
        "-metadata title=Confidential -metadata location=+48.8577+002.2950/ "
        "-movflags +faststart '{}'",
        kHelloClip, (scratch / "clip.mp4").string()));
    return scratch / "clip.mp4";
  }();
  return path;
}

InFolder::InFolder() {
  fs::copy_file(clip(), scratch_ / "a.mp4");
  fs::current_path(scratch_.path());
}

InFolder::~InFolder() {
  std::error_code ignored;
  fs::current_path(before_, ignored);
}

Outcome shell(const std::string& command) {
  return run({"timeout", "--kill-after=5", "120", "bash", "-c", command});
}

std::string must(const std::string& command) {
  const Outcome outcome = shell(command);
  if (outcome.status != 0)
    throw Error(fmt::format("{}: {}: {}", command, outcome.status, outcome.err));
  return outcome.out;
}

void ffmpeg(const std::string& arguments) {
  must("ffmpeg -v error -y " + arguments);
}

std::map<std::string, std::vector<FrameRecord>> by_source(const std::string& lines) {
  std::map<std::string, std::vector<FrameRecord>> sources;
  for (const FrameRecord& record : frames_in(lines)) sources[record.source].push_back(record);
  return sources;
}

Names names_in(const fs::path& folder) {
  Names names;
  for (const fs::path& path : fs::directory_iterator(folder)) names.insert(path.filename());
  return names;
}

std::vector<cv::Mat> grey_frames(const std::string& video, cv::Size size) {
  std::string bytes = must("ffmpeg -v error -i " + video + " -vsync 0 -f rawvideo -pix_fmt gray -");
  std::vector<cv::Mat> frames;
  for (size_t at = 0; at + size.area() <= bytes.size(); at += size.area()) {
    frames.push_back(cv::Mat(size, CV_8U, &bytes[at]).clone());
  }
  return frames;
}

const Face& best_face(const FrameRecord& record) {
  if (record.faces.empty()) throw Error(fmt::format("no face in {}", record.source));
  return *std::ranges::max_element(record.faces, {}, &Face::confidence);
}

}  // namespace agelens::testing
