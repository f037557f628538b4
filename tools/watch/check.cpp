#include "watch/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <deque>
#include <set>

#include "base/atomic_file.hpp"
#include "base/error.hpp"
#include "common/table.hpp"
#include "watch/camera/camera.hpp"
#include "watch/engine.hpp"
#include "watch/report/outputs.hpp"
#include "watch/report/topics.hpp"
#include "watch/zone_picture.hpp"

namespace agelens::watch {
namespace {

using namespace std::chrono_literals;

/// The height in pixels below which a face has less detail than the age network reads.
constexpr float kLargeEnough = 60;

/// What one camera showed.
struct Findings {
  std::optional<Loss> loss;
  Load load;
  int frames = 0;
  double first_at = 0;
  double last_at = 0;
  cv::Size size;
  std::set<TrackId> tracks;
  std::set<std::string> zones;
  std::vector<float> heights;
  std::vector<Focus> focus;
};

class Inspector : public CameraObserver {
 public:
  Inspector(const CameraConfig& camera, const CheckOptions& options)
      : config(camera), options_(options) {}

  void seen(const AnalysedFrame& frame) override {
    const std::scoped_lock lock(mutex_);
    if (done_) return;
    const FrameRecord& record = frame.record;
    if (findings_.frames++ == 0) findings_.first_at = steady_now();
    findings_.last_at = steady_now();
    findings_.size = {record.width, record.height};
    for (const Face& face : record.faces) {
      findings_.tracks.insert(face.track);
      findings_.zones.insert(face.zones.begin(), face.zones.end());
      findings_.heights.push_back(face.box.height);
      if (face.focus) findings_.focus.push_back(*face.focus);
    }
    if (!options_.frames.empty() && (!sample_ || record.faces.size() > record_.faces.size())) {
      g_autoptr(GstCaps) caps = gst_pad_get_current_caps(frame.pad);
      g_autoptr(GstBuffer) copy = gst_buffer_copy_deep(frame.buffer);
      sample_.reset(gst_sample_new(copy, caps, nullptr, nullptr));
      record_ = record;
    }
    done_ = findings_.last_at - findings_.first_at >= options_.seconds;
  }

  void lost(const Loss& loss) override {
    const std::scoped_lock lock(mutex_);
    const bool played = config.url.recording && findings_.frames > 0;
    if (!done_ && !played) findings_.loss = loss;
    done_ = true;
  }

  [[nodiscard]] bool done() const { return done_; }

  /// These are for when it is done.
  void note(const Load& load) { findings_.load = load; }
  [[nodiscard]] const Findings& findings() const { return findings_; }
  void save_frame() const {
    if (!sample_) return;
    const auto file = options_.frames / (topic_level(config.name) + ".jpg");
    write_atomically(file, zone_picture(sample_.get(), config.zones, record_));
    fmt::print("Saved {}\n", printable(file.string()));
  }

  const CameraConfig& config;

 private:
  const CheckOptions& options_;
  std::mutex mutex_;
  std::atomic<bool> done_ = false;
  Findings findings_;
  Owned<GstSample, gst_sample_unref> sample_;
  FrameRecord record_;
};

/// An age rests on a track's better frames, so those are what is judged.
template <class Value, class Projection = std::identity>
Value upper_quartile(std::vector<Value> values, Projection projection = {}) {
  std::ranges::sort(values, {}, projection);
  return values[values.size() * 3 / 4];
}

std::vector<std::string> row_for(const CameraConfig& camera, const Findings& found) {
  if (found.loss) {
    return {camera.name,
            "",
            "",
            "",
            "",
            "",
            fmt::format("FAILED: {}: {}", camera.url.shown, found.loss->cause)};
  }
  const double seconds = std::max(found.last_at - found.first_at, 1e-3);
  std::vector<std::string> row = {
      camera.name, fmt::format("{}x{}", found.size.width, found.size.height),
      fmt::format("{:.0f}", (found.frames - 1) / seconds), std::to_string(found.tracks.size())};
  std::string overload;
  if (found.load.shed > found.load.received / 5) {
    overload =
        fmt::format("; this machine shed {} of {} frames, so check again when it is less busy",
                    found.load.shed, found.load.received);
  }
  if (found.focus.empty()) {
    row.insert(row.end(),
               {"", "", "works, but saw no face: check again with someone in view" + overload});
    return row;
  }
  const float height = upper_quartile(found.heights);
  const Focus focus = upper_quartile(found.focus, &Focus::score);
  std::vector<std::string> notes;
  if (height < kLargeEnough) {  // Such a face also scores as blurred, however sharp the lens.
    notes.push_back(fmt::format("faces are too small (under {} px): zoom in", kLargeEnough));
  } else if (focus.group < BlurGroup::kSlightlyBlurred) {
    notes.emplace_back("faces are too blurred: focus, add light or shorten the shutter");
  }
  if (notes.empty()) notes.emplace_back("faces are large and sharp enough");
  for (const auto& [zone, after] : camera.alert_after) {
    if (!found.zones.contains(zone)) notes.push_back(fmt::format("none was in zone '{}'", zone));
  }
  const std::string verdict = fmt::format("{}{}", fmt::join(notes, "; "), overload);
  row.insert(row.end(),
             {fmt::format("{:.0f}", height), fmt::format("{:.0f}", focus.score), verdict});
  return row;
}

void inspect(std::deque<Inspector>& inspectors) {
  std::deque<Camera> cameras;
  for (Inspector& inspector : inspectors) {
    cameras.emplace_back(inspector.config, inspector, cameras.size());
  }
  do {
    std::this_thread::sleep_for(50ms);
    for (size_t i = 0; i < cameras.size(); ++i) {
      if (inspectors[i].done()) cameras[i].stop();
    }
  } while (!std::ranges::all_of(inspectors, &Inspector::done));
  for (size_t i = 0; i < cameras.size(); ++i) inspectors[i].note(cameras[i].load());
}

bool check_cameras(const Config& config, const CheckOptions& options) {
  std::deque<Inspector> inspectors;
  for (const CameraConfig& camera : config.cameras) inspectors.emplace_back(camera, options);
  inspect(inspectors);
  Table table({"Camera", "Picture", "Frames/s", "Tracks", "Face px", "Focus", "Result"});
  for (const Inspector& inspector : inspectors) {
    table.add(row_for(inspector.config, inspector.findings()));
  }
  fmt::print("\n{}\n", table.text());
  for (const Inspector& inspector : inspectors) inspector.save_frame();
  return std::ranges::none_of(inspectors,
                              [](const Inspector& one) { return one.findings().loss.has_value(); });
}

bool check_broker(Broker broker) {
  // Under its own id it would throw a running `watch` off the broker.
  if (!broker.client_id.empty()) broker.client_id += "-check";
  const MqttStatus status = MqttClient({broker}).flush(15s);
  const std::string name = "MQTT broker " + broker.name();
  if (status.connected) {
    fmt::print("{}: works\n", name);
  } else {
    fmt::print("FAILED: {}\n", status.problem.empty() ? name + ": no answer" : status.problem);
  }
  return status.connected;
}

bool check_files(const Config& config) {
  try {
    check_writable(config);
    return true;
  } catch (const Error& error) {
    fmt::print("FAILED: {}\n", printable(error.what()));
    return false;
  }
}

}  // namespace

bool check(const Config& config, const CheckOptions& options) {
  std::signal(SIGPIPE, SIG_IGN);
  const Engine engine(config);
  if (!options.frames.empty()) std::filesystem::create_directories(options.frames);
  fmt::print("The configuration is valid. Looking through each camera for {} s.\n",
             options.seconds);
  std::fflush(stdout);
  const bool cameras = check_cameras(config, options);
  const bool broker = !config.mqtt || check_broker(config.mqtt->broker);
  return check_files(config) && cameras && broker;
}

}  // namespace agelens::watch
