#include "learn/data/path_finder.hpp"

#include <unicode/unistr.h>

#include <algorithm>

#include "base/error.hpp"
#include "learn/data/saved_text.hpp"

namespace agelens {

namespace fs = std::filesystem;

fs::path PathFinder::in_any_case(const fs::path& relative) {
  std::error_code ignored;
  fs::path found = base_.empty() ? "." : base_;
  for (const fs::path& part : relative) {
    if (fs::exists(found / part, ignored)) {
      found /= part;
      continue;
    }
    const auto [listing, fresh] = listings_.try_emplace(found);
    if (fresh) {
      for (const auto& entry : fs::directory_iterator(found, ignored)) {
        listing->second.emplace(lower_case(entry.path().filename()), entry.path());
      }
    }
    const std::string name = lower_case(part);
    if (listing->second.count(name) != 1) return {};
    found = listing->second.find(name)->second;
  }
  return found.lexically_normal();
}

fs::path PathFinder::existing(std::string written) {
  std::error_code ignored;
  fs::path as_written = (base_ / written).lexically_normal();
  if (fs::exists(as_written, ignored)) return as_written;
  const bool elsewhere = written.starts_with("\\\\") || (written.size() > 2 && written[1] == ':');
  std::ranges::replace(written, '\\', '/');
  // A path from another machine's root may end in one that starts beside the label file.
  for (size_t start = 0; start < written.size();) {
    if (written[start] != '/') {
      if (fs::path found = in_any_case(written.substr(start)); !found.empty()) return found;
    }
    const size_t slash = written.find('/', start);
    if (!elsewhere || slash == std::string::npos) break;
    start = slash + 1;
  }
  return {};
}

fs::path PathFinder::find(const std::string& written) {
  if (fs::path found = existing(written); !found.empty()) return found;
  if (is_utf8(written)) return (base_ / written).lexically_normal();
  // The bytes do not say which code page they are in, but a file of that name does.
  std::string western;
  icu::UnicodeString(written.c_str(), "windows-1252").toUTF8String(western);
  if (fs::path found = existing(western); !found.empty()) return found;
  throw Error("the name '" + written + "' is not UTF-8 text; " + kSaveAsUtf8);
}

}  // namespace agelens
