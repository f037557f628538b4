#include "archive/recording.hpp"

#include <fmt/core.h>
#include <gst/gst.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <fstream>

#include "archive/glib.hpp"
#include "base/error.hpp"

namespace agelens {
namespace {

namespace fs = std::filesystem;

/// Random access to a file's headers. What lies past the end reads as zeros.
class Headers {
 public:
  explicit Headers(const fs::path& path)
      : file_(path, std::ios::binary), size_(fs::file_size(path)) {}

  [[nodiscard]] uint64_t size() const { return size_; }

  std::string text(uint64_t at, int count) {
    std::string bytes(count, 0);
    file_.clear();
    file_.seekg(static_cast<std::streamoff>(at)).read(bytes.data(), count);
    return bytes;
  }

  /// Big-endian.
  uint64_t number(uint64_t at, int count) {
    uint64_t value = 0;
    for (const char byte : text(at, count)) value = value << 8 | static_cast<uint8_t>(byte);
    return value;
  }

 private:
  std::ifstream file_;
  uint64_t size_;
};

bool mp4_overruns(Headers& file) {
  for (uint64_t at = 0, length = 0; at + 8 <= file.size(); at += length) {
    length = file.number(at, 4);
    if (length == 1) length = file.number(at + 8, 8);
    if (length < 8) return false;  // It runs to the end of the file, or is padding.
    if (length > file.size() - at) {
      // Recorders append signatures and other trailers, which are no boxes.
      const std::string type = file.text(at + 4, 4);
      return type == "mdat" || type == "moov" || type == "moof";
    }
  }
  return false;
}

bool matroska_overruns(Headers& file) {
  constexpr int kLongestId = 4;
  for (uint64_t at = 0; at < file.size();) {
    const auto width_at = [&](uint64_t place) {
      return std::countl_zero(static_cast<uint8_t>(file.number(place, 1))) + 1;
    };
    if (width_at(at) > kLongestId) return false;
    const bool is_segment = file.number(at, kLongestId) == 0x18538067;
    at += width_at(at);
    const int width = width_at(at);
    if (width > 8) return at >= file.size();
    const uint64_t unknown = (uint64_t{1} << 7 * width) - 1;
    const uint64_t length = file.number(at, width) & unknown;
    at += width;
    if (length == unknown) continue;  // Written live, so go by what it holds.
    at += length;
    if (at > file.size() || is_segment) return at > file.size();
  }
  return false;
}

bool avi_overruns(Headers& file) {
  uint64_t at = 0;
  while (file.text(at, 4) == "RIFF") {
    const uint32_t length = GUINT32_SWAP_LE_BE(file.number(at + 4, 4));
    if (length == UINT32_MAX) return false;  // Written to a pipe.
    at += uint64_t{8} + length;
  }
  return at > file.size();
}

bool is_transport_stream(Headers& file, int packet) {
  const int sync = packet - 188;
  return std::ranges::all_of(std::array{0, 1, 2, 3},
                             [&](int i) { return file.number(sync + i * packet, 1) == 0x47; });
}

std::string replaced(const char* pattern, const std::string& text, const char* replacement) {
  const Owned<GRegex, g_regex_unref> regex(g_regex_new(
      pattern, static_cast<GRegexCompileFlags>(G_REGEX_CASELESS | G_REGEX_RAW), {}, nullptr));
  return taken(g_regex_replace(regex.get(), text.c_str(), -1, 0, replacement, {}, nullptr));
}

}  // namespace

Recording Recording::from(const std::string& path_or_uri) {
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
  return replaced(R"((pass\w*|pwd|token|secret|key|auth\w*|sig\w*)=[^&\s]*)",
                  replaced("://.*@", text, "://"), R"(\1=***)");
}

std::string ending_of(const fs::path& path) {
  return taken(g_ascii_strdown(path.extension().c_str(), -1));
}

bool named_as_video(const fs::path& path) {
  constexpr std::array kEndings = {".264",  ".265",   ".3g2",  ".3gp",  ".asf",  ".avi", ".dav",
                                   ".dv",   ".flv",   ".h264", ".h265", ".hevc", ".m2t", ".m2ts",
                                   ".m4v",  ".mjpeg", ".mjpg", ".mkv",  ".mov",  ".mp4", ".mpeg",
                                   ".mpg",  ".mts",   ".mxf",  ".ogv",  ".ps",   ".ts",  ".vob",
                                   ".webm", ".wmv",   ".y4m"};
  return std::ranges::count(kEndings, ending_of(path)) > 0;
}

std::string stamp_of(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return "";
  return fmt::format("{} bytes at {}.{:09}", status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

std::string conversion_advice(const Recording& recording) {
  return fmt::format("convert it with: ffmpeg -i {} converted.mp4",
                     taken(g_shell_quote(recording.name.c_str())));
}

void check_readable(const Recording& recording) {
  if (!recording.uri.empty()) return;
  if (access(recording.path.c_str(), R_OK) != 0) {
    throw Error("cannot be read: " + std::generic_category().message(errno));
  }
  if (!recording.is_file()) return;
  Headers file(recording.path);
  if (file.size() == 0) throw Error("is empty");
  if (file.text(0, 4) == "DHAV" || file.text(0, 5) == "DAHUA") {
    throw Error("is a Dahua recording, which GStreamer cannot read; " +
                conversion_advice(recording));
  }
}

bool is_truncated(const fs::path& path) {
  Headers file(path);
  if (file.text(4, 4) == "ftyp") return mp4_overruns(file);
  if (file.number(0, 4) == 0x1A45DFA3) return matroska_overruns(file);
  if (file.text(8, 4) == "AVI ") return avi_overruns(file);
  for (const int packet : {188, 192}) {
    if (is_transport_stream(file, packet)) return file.size() % packet != 0;
  }
  return false;
}

}  // namespace agelens
