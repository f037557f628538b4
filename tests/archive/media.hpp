#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <map>
#include <opencv2/core/mat.hpp>
#include <set>
#include <string>
#include <vector>

#include "support/records.hpp"
#include "support/support.hpp"

namespace agelens::testing {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using Names = std::set<std::string>;

inline constexpr int kClipFrames = 20;

/// Two seconds of one face, 320x240 at 10 fps, with sound, a title and a location. Made once.
const std::filesystem::path& clip();

/// Runs in an empty folder of its own, which holds the clip as a.mp4.
class InFolder : public ::testing::Test {
 protected:
  InFolder();
  ~InFolder() override;

 private:
  Scratch scratch_;
  std::filesystem::path before_ = std::filesystem::current_path();
};

Outcome shell(const std::string& command);
/// Returns stdout. Throws if the command fails.
std::string must(const std::string& command);
void ffmpeg(const std::string& arguments);

std::map<std::string, std::vector<FrameRecord>> by_source(const std::string& lines);
Names names_in(const std::filesystem::path& folder);

/// A video's frames, decoded by FFmpeg.
std::vector<cv::Mat> grey_frames(const std::string& video, cv::Size size = {320, 240});
/// The most confident face. Throws if there is none.
const Face& best_face(const FrameRecord& record);

}  // namespace agelens::testing
