#include "watch/report/event_file.hpp"

#include "watch/report/descriptor.hpp"

namespace agelens::watch {
namespace {

/// Returns how much was written; if that is not all, errno says why.
size_t write_all(int file, std::string_view bytes) {
  size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t written = write(file, bytes.data() + done, bytes.size() - done);
    if (written < 0 && errno != EINTR) break;
    done += std::max<ssize_t>(written, 0);
  }
  return done;
}

}  // namespace

void EventFile::add(const std::string& line) {
  const std::scoped_lock lock(mutex_);
  if (unsaved_.size() + line.size() >= most_unsaved_bytes_) {
    ++dropped_;
    return;
  }
  unsaved_ += line;
  unsaved_ += '\n';
}

void EventFile::save() {
  while (true) {
    // After a failure, what failed goes first.
    const bool retrying = !saving_.empty();
    if (!retrying) {
      const std::scoped_lock lock(mutex_);
      saving_.swap(unsaved_);
    }
    if (!saving_.empty()) append();
    if (!retrying) return;
  }
}

void EventFile::append() {
  if (path_ == "-") {
    const size_t done = write_all(STDOUT_FILENO, saving_);
    const int cause = errno;
    if (!saving_.erase(0, done).empty()) throw_unwritable("stdout", cause);
    return;
  }
  std::error_code shown_by_open;
  std::filesystem::create_directories(path_.parent_path(), shown_by_open);
  const Descriptor file(path_, O_RDWR | O_APPEND | O_CREAT);
  const off_t size = lseek(file.get(), 0, SEEK_END);
  // A power cut may have left half a line, which must not spoil the next.
  char last = '\n';
  const bool torn = size > 0 && pread(file.get(), &last, 1, size - 1) == 1 && last != '\n';
  const std::string bytes = torn ? '\n' + saving_ : saving_;
  const size_t done = write_all(file.get(), bytes);
  if (done < bytes.size()) {
    const int cause = errno;
    if (done > 0 && ftruncate(file.get(), size) != 0) saving_.clear();
    throw_unwritable(path_, cause);
  }
  saving_.clear();
}

uint64_t EventFile::dropped() const {
  const std::scoped_lock lock(mutex_);
  return dropped_;
}

}  // namespace agelens::watch
