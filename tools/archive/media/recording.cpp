#include "archive/media/recording.hpp"

#include <fmt/core.h>
#include <gst/gst.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "archive/container/container.hpp"
#include "archive/container/headers.hpp"
#include "base/error.hpp"
#include "video/glib.hpp"

namespace agelens {
namespace {

namespace fs = std::filesystem;

constexpr const char* kStdin = "/dev/stdin";

std::string replaced(const char* pattern, const std::string& text, const char* replacement) {
  const Owned<GRegex, g_regex_unref> regex(g_regex_new(
      pattern, static_cast<GRegexCompileFlags>(G_REGEX_CASELESS | G_REGEX_RAW), {}, nullptr));
  return taken(g_regex_replace(regex.get(), text.c_str(), -1, 0, replacement, {}, nullptr));
}

}  // namespace

Recording Recording::from(const std::string& path_or_uri) {
  if (path_or_uri == "-") return {.name = "stdin", .path = kStdin};
  const char* text = path_or_uri.c_str();
  std::error_code absent;
  if (path_or_uri.find("://") == std::string::npos || gst_uri_is_valid(text) == FALSE ||
      fs::exists(path_or_uri, absent)) {
    return {.name = path_or_uri, .path = path_or_uri};
  }
  if (const std::string path = taken(g_filename_from_uri(text, nullptr, nullptr)); !path.empty()) {
    return {.name = path_or_uri, .path = path};
  }
  return {.name = without_secrets(path_or_uri), .uri = path_or_uri};
}

bool Recording::is_file() const {
  std::error_code absent;
  return fs::is_regular_file(path, absent);
}

std::string without_secrets(const std::string& text) {
  return replaced(R"((pas\w*|ps?w\w*|token|secret|key|cred\w*|auth\w*|sig\w*)=[^&\s]*)",
                  replaced("://([^/]*:.*|[^/]*)@", text, "://"), R"(\1=***)");
}

std::string ending_of(const fs::path& path) {
  return taken(g_ascii_strdown(path.extension().c_str(), -1));
}

bool named_as_video(const fs::path& path) {
  constexpr std::array kEndings = {
      ".264",   ".265",  ".3g2", ".3gp",  ".3gpp", ".asf",  ".avc",  ".avi",  ".dav", ".divx",
      ".dv",    ".f4v",  ".flv", ".h264", ".h265", ".hevc", ".m2t",  ".m2ts", ".m2v", ".m4v",
      ".mjpeg", ".mjpg", ".mkv", ".mod",  ".mov",  ".mp4",  ".mpeg", ".mpg",  ".mts", ".mxf",
      ".ogv",   ".ps",   ".qt",  ".tod",  ".ts",   ".vob",  ".webm", ".wmv",  ".y4m"};
  return std::ranges::count(kEndings, ending_of(path)) > 0;
}

std::string stamp_of(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return "";
  return fmt::format("{} bytes at {}.{:09}", status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

std::string conversion_advice(const Recording& recording, const char* options) {
  const std::string input =
      recording.path == kStdin ? "-" : taken(g_shell_quote(recording.name.c_str()));
  return fmt::format("convert it with: ffmpeg -i {} {}converted.mp4", input, options);
}

void check_kind(const Recording& recording, std::string_view head) {
  if (const char* kind = unreadable_kind(head)) {
    throw Error(
        fmt::format("is {}, which GStreamer cannot read; {}", kind, conversion_advice(recording)));
  }
}

void check_readable(const Recording& recording) {
  if (!recording.uri.empty()) return;
  if (access(recording.path.c_str(), R_OK) != 0) {
    throw Error("cannot be read: " + std::generic_category().message(errno));
  }
  if (!recording.is_file()) return;
  if (fs::is_empty(recording.path)) throw Error("is empty");
  check_kind(recording, Headers(recording.path).head());
}

}  // namespace agelens
