#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <opencv2/imgcodecs.hpp>
#include <sstream>

#include "align/five_point.hpp"
#include "augment.hpp"
#include "base/error.hpp"
#include "base/ramp.hpp"
#include "detect/still_detector.hpp"
#include "estimate/network_model.hpp"
#include "learn/calibrate.hpp"
#include "learn/degrade.hpp"
#include "model/model_file.hpp"
#include "photos.hpp"

namespace agelens::trainer {
namespace {

constexpr int kSide = 96;
constexpr int kLastAge = NetworkModel::kAges - 1;

/// The first source's labels are real ages, and the model answers in its terms.
enum Source : uint8_t { kAppa, kUtk, kFairFace, kWider };

struct AgedFace {
  cv::Mat grey;
  Landmarks landmarks;
  cv::Range ages;  ///< Both ends included.
  Source source;
};

/// The first two columns of one of the sets' own label files.
std::map<std::string, std::string> read_ages(const std::filesystem::path& path) {
  std::ifstream in(path);
  std::string line;
  if (!std::getline(in, line)) throw Error(fmt::format("{}: cannot be read", path.string()));
  std::map<std::string, std::string> ages;
  for (std::string file; std::getline(in, file, ',') && std::getline(in, line);) {
    ages[file] = line.substr(0, line.find(','));
  }
  return ages;
}

cv::Range fairface_bin(const std::string& label) {
  if (label == "0-2") return {0, 2};
  if (label == "03-Sep" || label == "3-9") return {3, 9};
  if (label == "Oct-19") return {10, 19};
  if (label == "more than 70") return {70, 85};
  return {std::stoi(label), std::stoi(label) + 9};
}

cv::Range exactly(const std::string& label) {
  const int age = std::min(std::stoi(label), kLastAge);
  return {age, age};
}

/// The sets hold few of the young and the old. Taking a child for an adult is the costly mistake,
/// and blur hides the signs of age. This raises the odds of children by 4.5 times, and those of the
/// old by 2.5.
void favour_the_rare(ModelFile& file) {
  nn::Network network = nn::Network::from(file);
  for (int age = 0; age <= kLastAge; ++age) {
    const auto years = static_cast<float>(age);
    network.layers.back().biases.at<float>(age) +=
        1.5F * ramp(years, 20, 11) + 0.9F * ramp(years, 25, 70);
  }
  network.store(file);
}

class AgeTask : public Task {
 public:
  AgeTask(const Sources& sources, bool open) : open_(open), spliced_(sources.spliced) {
    if (!open && sources.teacher) add_wider(sources);
    const auto bins = read_ages(sources.sets / "fairface/train.csv");
    for (const Photo& photo : read_photos(sources.shared / "labels/fairface-landmarks.txt",
                                          sources.sets / "fairface", "train/")) {
      if (!photo.faces.empty())
        add({photo.grey, photo.faces[0].landmarks, fairface_bin(bins.at(photo.name)), kFairFace});
    }
    if (!open) {
      for (const Photo& photo :
           read_photos(sources.shared / "labels/utkface-landmarks.txt", sources.sets / "utkface")) {
        if (!photo.faces.empty())
          add({photo.grey, photo.faces[0].landmarks, exactly(photo.name), kUtk});
      }
    }
    add_appa(sources);
    fmt::print("{} faces, {} held out\n", train_.size(), held_out_.size());
  }

  [[nodiscard]] Design design() const override {
    return {.kind = "age",
            .loss = Loss::kAge,
            .side = kSide,
            .targets = age_target::kSize,
            .packing = {.block = 4, .margin = 2},
            .wirings = {{.outputs = 32, .kernel = 2, .padding = 0},
                        {.outputs = 32, .source = 0},
                        {.outputs = 64, .stride = 2, .source = 1},
                        {.outputs = 64, .source = 2},
                        {.outputs = 64, .source = 3, .skip = 2},
                        {.outputs = 128, .stride = 2, .source = 4},
                        {.outputs = 128, .source = 5},
                        {.outputs = 128, .source = 6, .skip = 5},
                        {.outputs = 160, .stride = 2, .source = 7},
                        {.outputs = 128, .padding = 0, .source = 8},
                        {.outputs = NetworkModel::kAges, .kernel = 1, .padding = 0, .source = 9}}};
  }

  /// Pairs show one face twice, the second time much more often degraded.
  void draw(Ticket ticket, cv::Mat& patch, std::span<float> target) const override {
    cv::RNG random = ticket.dice();
    cv::RNG shared = ticket.dice_of_pair();
    const bool trains = ticket.split == Split::kTrain;
    const AgedFace& face = trains ? train_.draw(shared) : any_of(held_out_, shared);
    if (trains) {
      const float degraded = ticket.number % 2 == 0 ? 0.15F : 0.92F;
      view(face, degraded, random, patch);
      // Parts of two people of one age make a face that cannot have been memorised.
      if (face.source != kWider && chance(shared, spliced_)) {
        cv::Mat other(patch.size(), CV_8U);
        view(any_of(peers_.at({face.source, face.ages.start}), shared), degraded, random, other);
        splice(patch, other, shared);
      }
      spoil(degraded, random, patch);
    } else {
      crop(Luma::of(face.grey), align_five_points(face.landmarks, kSide), patch);
    }
    normalise(patch);
    if (trains && chance(random, 0.25F)) {  // A highlight in its middle flattens the rest.
      const float contrast = log_uniform(random, 0.45F, 1.3F);
      patch.convertTo(patch, CV_8U, contrast, 128 * (1 - contrast) + normal(random, 6));
    }
    target[age_target::kYoungest] = static_cast<float>(face.ages.start);
    target[age_target::kOldest] = static_cast<float>(face.ages.end);
    target[age_target::kSource] = open_ ? kAppa : face.source;
  }

  /// Calibrates the interval on the held-out people, each sharp and degraded.
  void finish(ModelFile& file) const override {
    if (!open_) favour_the_rare(file);
    file.info.update({{"method", "network"}, {"side", kSide}, {"widen", {1, 1}}});
    const auto estimator = AgeModel::from(file)->estimator();
    std::vector<AgeReading> readings;
    std::vector<float> ages;
    cv::RNG random(1);
    for (const AgedFace& face : held_out_) {
      for (const float share : {0.0F, 0.0F, 1.0F, 1.0F}) {
        cv::Mat picture = face.grey.clone();
        degrade_at_random(picture, share, frontal_eye_distance(face.landmarks) / 10, random);
        readings.push_back(
            estimator->read(Luma::of(picture), {{}, face.landmarks}, Effort::kStill));
        ages.push_back(static_cast<float>(face.ages.start));
      }
    }
    file.info["widen"] = fit_widening(readings, ages);
    fmt::print("interval widened by {}\n", file.info["widen"].dump());
  }

 private:
  void add(const AgedFace& face) {
    // Real ages are few and count most. Children and the old are rare, and matter.
    constexpr std::array kSourceWeights = {2.6, 0.85, 1.0, 0.7};
    const bool rare = face.ages.end < 20 || face.ages.start >= 60;
    train_.add(face, kSourceWeights[face.source] * (rare ? 1.25 : 1));
    peers_[{face.source, face.ages.start}].push_back(face);
  }

  /// The clear faces of everyday scenes, each labelled with the middle of the teacher's belief.
  void add_wider(const Sources& sources) {
    const auto detector = make_still_detector(sources.detector);
    const auto teacher = AgeModel::load(*sources.teacher)->estimator();
    for (const Photo& photo : read_scenes(sources)) {
      const Luma luma = Luma::of(photo.grey);
      for (const Detection& face : detector->detect(luma, {.threshold = 0.9F, .min_size = 44})) {
        const AgeReading reading = teacher->read(luma, face, Effort::kStill);
        if (reading.high() - reading.low() > 18 + reading.years() / 2) continue;
        const cv::Range ages(cvRound(reading.quantiles[3]),
                             std::min(cvRound(reading.quantiles[15]), kLastAge));
        add({photo.grey, face.landmarks, ages, kWider});
      }
    }
  }

  void add_appa(const Sources& sources) {
    const auto detector = make_still_detector(sources.detector);
    int index = 0;
    for (const auto& [name, age] : read_ages(sources.shared / "appa/train.csv")) {
      const bool held_out = index++ % 8 == 0;
      if (open_ && !held_out) continue;
      const cv::Mat grey = cv::imread(sources.shared / "appa" / name, cv::IMREAD_GRAYSCALE);
      if (grey.empty()) throw Error(fmt::format("{}: cannot be read", name));
      const auto faces = detector->detect(Luma::of(grey), {.threshold = 0.3F});
      const Detection* subject = subject_of(faces, grey.size());
      if (subject == nullptr) continue;
      const AgedFace face{grey, subject->landmarks, exactly(age), kAppa};
      held_out ? held_out_.push_back(face) : add(face);
    }
  }

  static void view(const AgedFace& face, float degraded, cv::RNG& random, cv::Mat& patch) {
    // From above, a face looks shorter, and is aligned as such.
    const float squash = chance(random, 0.25F * degraded) ? random.uniform(0.72F, 1.0F) : 1;
    Landmarks seen = face.landmarks;
    for (cv::Point2f& point : seen) point.y *= squash;
    const Placement exact = align_five_points(seen, kSide);
    const cv::Point2f centre =
        exact.to_frame({kSide / 2.0F + normal(random, 2.2F), kSide / 2.0F + normal(random, 2.2F)});
    const float turn = std::atan2(exact.across.y, exact.across.x) + normal(random, 0.09F);
    Placement place = Placement::around(centre, patch.size(),
                                        exact.scale() * std::exp(normal(random, 0.06F)), turn);
    for (cv::Point2f* point : {&place.origin, &place.across, &place.down}) point->y /= squash;
    crop(Luma::of(face.grey), perturbed(place, patch.size(), 0.05F, random), patch);
  }

  static void spoil(float degraded, cv::RNG& random, cv::Mat& patch) {
    if (chance(random, 0.2F)) cover(patch, random);
    if (chance(random, 0.1F + 0.2F * degraded)) shade(patch, random);
    if (chance(random, 0.05F + 0.12F * degraded)) backlight(patch, random);
    if (chance(random, 0.15F * degraded)) {
      // Walking shakes a face by a few pixels in a dim room's exposure time.
      motion_blur(patch, random.uniform(1.0F, 7.0F), random.uniform(0.0F, 3.14F));
      darken(patch, random);
    } else if (chance(random, 0.25F * degraded)) {
      defocus(patch, random.uniform(1.2F, 4.0F));  // A lens out of focus, and nothing else amiss.
    } else {
      degrade_at_random(patch, degraded, 5.0F, random);
    }
  }

  bool open_;
  float spliced_;
  Urn<AgedFace> train_;
  std::map<std::pair<Source, int>, std::vector<AgedFace>> peers_;  ///< Those with the same label.
  std::vector<AgedFace> held_out_;
};

}  // namespace

std::unique_ptr<Task> make_age_task(const Sources& sources, bool open) {
  return std::make_unique<AgeTask>(sources, open);
}

}  // namespace agelens::trainer
