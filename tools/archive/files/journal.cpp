#include "archive/files/journal.hpp"

#include <fmt/core.h>

#include <set>
#include <utility>

#include "archive/files/output.hpp"
#include "base/error.hpp"
#include "video/glib.hpp"

namespace agelens {
namespace {

namespace fs = std::filesystem;

constexpr size_t kHashLength = 64;

std::string hash_in(const fs::path& file) {
  return file.filename().string().substr(0, kHashLength);
}

/// A copy that has since been replaced, perhaps by an unmasked one, must not count as done.
std::string stamp_with_copy(const Recording& recording) {
  return fmt::format("{}, copy {}", stamp_of(recording.path), stamp_of(recording.copy));
}

}  // namespace

Journal::Journal(fs::path folder) : folder_(std::move(folder)) {
  make_folder(folder_);
}

Journal::~Journal() {
  std::error_code not_empty;
  fs::remove(folder_, not_empty);
}

Journal::Entry Journal::entry_for(const Recording& recording, const std::string& settings) const {
  const std::string key = fmt::format("{}\n{}\n{}\n{}", recording.name, recording.uri,
                                      stamp_of(recording.path), settings);
  const std::string stem =
      folder_ / taken(g_compute_checksum_for_string(G_CHECKSUM_SHA256, key.c_str(), -1));
  return {stem + ".frames", stem + ".events", stem + ".result"};
}

std::optional<Result> Journal::recall(const Entry& entry, const Recording& recording) {
  try {
    std::vector<Result> stored = read_results(entry.result);
    if (stored.size() != 1 || stored[0].stamp != stamp_with_copy(recording)) return {};
    stored[0].stamp = stamp_of(recording.path);
    return std::move(stored[0]);
  } catch (const Error&) {
    return {};  // Absent or damaged, so the input is read again.
  }
}

void Journal::store(const Entry& entry, const Recording& recording, Result result) {
  result.stamp = stamp_with_copy(recording);
  Output file(entry.result);
  file.write(results_json({&result, 1}));
  file.commit();
}

void Journal::prune(const std::vector<Entry>& kept) const {
  std::set<std::string> hashes;
  for (const Entry& entry : kept) hashes.insert(hash_in(entry.result));
  std::error_code ignored;
  for (const fs::path& file : std::vector<fs::path>(fs::directory_iterator(folder_, ignored), {})) {
    const bool ours = file.filename().string().find_first_not_of("0123456789abcdef") == kHashLength;
    if (ours && !hashes.contains(hash_in(file))) fs::remove(file, ignored);
  }
}

}  // namespace agelens
