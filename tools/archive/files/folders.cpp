#include "archive/files/folders.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>

namespace agelens {

namespace fs = std::filesystem;

Listing list_folder(const fs::path& folder, bool (*wanted)(const fs::path&), const char* kind) {
  Listing listing;
  std::set<fs::path> entered;
  for (std::deque<fs::path> ahead{folder}; !ahead.empty(); ahead.pop_front()) {
    try {
      if (!entered.insert(fs::canonical(ahead.front())).second) continue;
      for (const auto& entry : std::set(fs::directory_iterator(ahead.front()), {})) {
        if (entry.path().filename().native().starts_with('.')) continue;
        if (std::error_code unknown; entry.is_directory(unknown)) {
          ahead.push_back(entry);
        } else if (wanted(entry) && !entry.is_other(unknown)) {
          listing.files.push_back(entry);
        } else {
          ++listing.passed_over;
        }
      }
    } catch (const fs::filesystem_error& error) {
      listing.faults.push_back(
          fmt::format("{}: cannot be read: {}", ahead.front().string(), error.code().message()));
    }
  }
  if (listing.files.empty() && listing.faults.empty()) {
    listing.faults.push_back(fmt::format("{}: holds no {}", folder.string(), kind));
  }
  std::ranges::sort(listing.files);
  return listing;
}

Listing list_inputs(const std::vector<std::string>& inputs, bool (*wanted)(const fs::path&),
                    const char* kind) {
  Listing all;
  for (const std::string& input : inputs) {
    std::error_code absent;
    const Listing one =
        fs::is_directory(input, absent) ? list_folder(input, wanted, kind) : Listing{{input}};
    all.files.insert(all.files.end(), one.files.begin(), one.files.end());
    all.faults.insert(all.faults.end(), one.faults.begin(), one.faults.end());
    all.passed_over += one.passed_over;
  }
  return all;
}

}  // namespace agelens
