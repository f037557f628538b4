#include "watch/camera/shedder.hpp"

namespace agelens::watch {

void Shedder::restart() {
  const std::scoped_lock lock(mutex_);
  arrivals_.clear();
  dropping_ = false;
  load_.lag = 0;
}

void Shedder::arrive(double now) {
  const std::scoped_lock lock(mutex_);
  arrivals_.push_back(now);
  ++load_.received;
}

bool Shedder::should_decode(double now, bool key_frame) {
  const std::scoped_lock lock(mutex_);
  if (!arrivals_.empty()) {
    arrival_ = arrivals_.front();
    arrivals_.pop_front();
  }
  load_.lag = now - arrival_;
  dropping_ = load_.lag > kFarBehind || (dropping_ && !key_frame);
  load_.shed += dropping_ ? 1 : 0;
  return !dropping_;
}

bool Shedder::should_analyse(double now) {
  const std::scoped_lock lock(mutex_);
  if (now - arrival_ > kBehind && now - analysed_at_ < kLongestGap) {
    ++load_.shed;
    return false;
  }
  analysed_at_ = now;
  ++load_.analysed;
  return true;
}

double Shedder::arrival() const {
  const std::scoped_lock lock(mutex_);
  return arrival_;
}

Load Shedder::load() const {
  const std::scoped_lock lock(mutex_);
  return load_;
}

}  // namespace agelens::watch
