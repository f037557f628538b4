#include "rig/cameras.hpp"

#include <fmt/core.h>

#include <iterator>
#include <sstream>

#include "base/error.hpp"

namespace agelens::testing {
namespace {

void encode(const std::string& source, int width, int height, const std::string& file) {
  std::istringstream words(fmt::format(
      "gst-launch-1.0 -q {} ! video/x-raw,format=I420,width={},height={},framerate=10/1,"
      "pixel-aspect-ratio=1/1 ! x264enc speed-preset=veryfast tune=zerolatency threads=1 "
      "bitrate={} key-int-max=10 option-string=scenecut=0 ! "
      "video/x-h264,stream-format=byte-stream ! filesink location={}",
      source, width, height, width * height / 450, file));
  const Outcome outcome = run({std::istream_iterator<std::string>(words), {}});
  if (outcome.status != 0) throw Error("cannot encode footage: " + outcome.err);
}

}  // namespace

Footage::Footage(const std::string& clip, const std::string& crop, int width, int height,
                 int seconds) {
  std::filesystem::create_symlink(std::filesystem::absolute(clip), scratch_ / "clip");
  encode(fmt::format("filesrc location={} ! decodebin ! "
                     "videorate ! videocrop {} ! videoconvert ! videoscale add-borders=false ! "
                     "identity eos-after={}",
                     (scratch_ / "clip").string(), crop, 10 * seconds + 1),
         width, height, busy());
  encode("videotestsrc num-buffers=10 pattern=solid-color foreground-color=0xff606060", width,
         height, empty());
}

const Footage& Footage::small() {
  static const Footage footage(kHelloClip, "left=112 right=912 top=82 bottom=446", 256, 192, 2);
  return footage;
}

Cameras::Cameras(const std::vector<std::string>& arguments, const Footage& footage) {
  std::vector<std::string> command = {CAMERA_PROGRAM, "--port",  std::to_string(port()), "--busy",
                                      footage.busy(), "--empty", footage.empty()};
  command.insert(command.end(), arguments.begin(), arguments.end());
  set_command(command);
  start();
}

std::string Cameras::url(const std::string& stream, const std::string& login) const {
  return fmt::format("rtsp://{}127.0.0.1:{}/{}", login, port(), stream);
}

}  // namespace agelens::testing
