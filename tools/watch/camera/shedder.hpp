#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <mutex>

namespace agelens::watch {

/// A camera's totals since the start, over all its connections.
struct Load {
  uint64_t received = 0;
  uint64_t analysed = 0;
  uint64_t shed = 0;
  double lag = 0;  ///< Seconds that the latest frame waited.
};

/// Keeps one camera's latency bounded, by how long each frame waited in the queue before the
/// decoder. A little behind, frames are decoded but not analysed; far behind, they are dropped up
/// to the next key frame. Times are seconds on a steady clock. Thread-safe.
class Shedder {
 public:
  static constexpr double kBehind = 0.4;
  static constexpr double kFarBehind = 1.0;
  /// However far behind, a frame is analysed this often, so that tracks and alerts go on.
  static constexpr double kLongestGap = 0.5;

  /// Forgets the frames of the last connection.
  void restart();

  /// A coded frame enters the queue.
  void arrive(double now);
  /// The oldest leaves it.
  [[nodiscard]] bool should_decode(double now, bool key_frame);
  /// A picture leaves the decoder.
  [[nodiscard]] bool should_analyse(double now);

  /// When the frame in hand arrived.
  [[nodiscard]] double arrival() const;
  [[nodiscard]] Load load() const;

 private:
  mutable std::mutex mutex_;
  std::deque<double> arrivals_;
  double arrival_ = 0;
  double analysed_at_ = std::numeric_limits<double>::lowest();
  bool dropping_ = false;
  Load load_;
};

}  // namespace agelens::watch
