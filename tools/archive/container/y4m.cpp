#include "archive/container/y4m.hpp"

#include <charconv>
#include <map>
#include <sstream>

namespace agelens {

std::optional<Y4m> y4m_header(std::string_view head) {
  if (!head.starts_with("YUV4MPEG2 ")) return {};
  Y4m header{.first_frame = head.find('\n') + 1};
  std::string sampling = "420";
  std::istringstream words(std::string(head.substr(0, header.first_frame)));
  for (std::string word; words >> word;) {
    if (word[0] == 'W') std::from_chars(&word[1], &word[word.size()], header.width);
    if (word[0] == 'H') std::from_chars(&word[1], &word[word.size()], header.height);
    if (word[0] == 'C') sampling = word.substr(1);
  }
  const uint64_t width = std::max<int64_t>(header.width, 0);
  const uint64_t height = std::max<int64_t>(header.height, 0);
  const uint64_t quarter = (width + 1) / 2 * ((height + 1) / 2);
  const std::map<std::string, uint64_t> chroma = {{"420", quarter},
                                                  {"420jpeg", quarter},
                                                  {"420mpeg2", quarter},
                                                  {"420paldv", quarter},
                                                  {"422", (width + 1) / 2 * height},
                                                  {"444", width * height}};
  if (chroma.contains(sampling)) header.frame_bytes = width * height + 2 * chroma.at(sampling);
  return header;
}

bool y4m_overruns(Headers& file, const Y4m& header) {
  const std::string mark = "FRAME\n";  // With parameters, frames would have no one length.
  return file.text(header.first_frame, 6) == mark &&
         (header.frame_bytes > file.size() ||
          (file.size() - header.first_frame) % (mark.size() + header.frame_bytes) != 0);
}

}  // namespace agelens
