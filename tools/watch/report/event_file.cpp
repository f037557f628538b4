#include "watch/report/event_file.hpp"

#include <fstream>

#include "record/line_file.hpp"

namespace agelens::watch {
namespace {

namespace fs = std::filesystem;

/// A power cut may have left half a line, which must not spoil the next.
bool ends_mid_line(const fs::path& path) {
  std::error_code absent;
  if (path == "-" || !fs::is_regular_file(path, absent)) return false;
  char last = '\n';
  std::ifstream(path, std::ios::binary).seekg(-1, std::ios::end).get(last);
  return last != '\n';
}

}  // namespace

void EventFile::add(std::string line) {
  const std::scoped_lock lock(mutex_);
  if (line.size() > room_) {
    ++dropped_;
    return;
  }
  room_ -= line.size();
  unsaved_.push_back(std::move(line));
}

void EventFile::save() {
  std::unique_lock lock(mutex_);
  size_t waiting = unsaved_.size();
  if (waiting == 0) return;
  lock.unlock();
  std::error_code shown_on_opening;
  fs::create_directories(path_.parent_path(), shown_on_opening);
  LineFile file(path_, true);
  if (ends_mid_line(path_)) file.write("");
  for (lock.lock(); waiting > 0; --waiting) {
    const std::string& line = unsaved_.front();  // A deque does not move it.
    lock.unlock();
    file.write(line);
    lock.lock();
    room_ += line.size();
    unsaved_.pop_front();
  }
}

uint64_t EventFile::dropped() const {
  const std::scoped_lock lock(mutex_);
  return dropped_;
}

}  // namespace agelens::watch
