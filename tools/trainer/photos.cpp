#include "photos.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <opencv2/imgcodecs.hpp>
#include <sstream>

#include "base/error.hpp"
#include "detect/still_detector.hpp"

namespace agelens::trainer {
namespace {

namespace fs = std::filesystem;

/// One photo in eight is read by its red channel alone, whose pale skin resembles infrared.
cv::Mat read_grey(const fs::path& path, size_t index) {
  cv::Mat picture = cv::imread(path, index % 8 == 3 ? cv::IMREAD_COLOR : cv::IMREAD_GRAYSCALE);
  if (picture.channels() == 1) return picture;
  cv::Mat red;
  cv::extractChannel(picture, red, 2);
  return red;
}

LabelledFace parse_face(const std::string& line) {
  std::istringstream fields(line);
  cv::Point2f first;
  cv::Point2f last;
  fields >> first.x >> first.y >> last.x >> last.y;
  LabelledFace face{{first, last}, {}, true};
  for (cv::Point2f& point : face.landmarks) {
    face.has_landmarks &= (fields >> point.x >> point.y) && point != cv::Point2f(-1, -1);
  }
  return face;
}

std::vector<Photo> read_backgrounds(const Sources& sources) {
  std::vector<fs::path> paths;
  for (const char* set : {"rooms", "scenes"}) {
    std::ranges::copy(fs::recursive_directory_iterator(sources.sets / set),
                      std::back_inserter(paths));
  }
  std::ranges::sort(paths);
  const auto screen = sources.detector.empty() ? nullptr : make_still_detector(sources.detector);
  std::vector<Photo> photos;
  for (const fs::path& path : paths) {
    if (path.extension() != ".jpg") continue;
    const cv::Mat grey = read_grey(path, photos.size());
    if (grey.empty() ||
        (screen && !screen->detect(Luma::of(grey), {.threshold = 0.92F, .min_size = 64}).empty()))
      continue;
    photos.push_back({path.filename(), grey, {}});
  }
  return photos;
}

}  // namespace

std::vector<Photo> read_photos(const fs::path& labels, const fs::path& folder,
                               const std::string& prefix, int every) {
  std::ifstream in(labels);
  if (!in) throw Error(fmt::format("{}: cannot be read", labels.string()));
  std::vector<Photo> photos;
  bool wanted = false;
  int seen = 0;
  for (std::string line; std::getline(in, line);) {
    if (line.starts_with('#')) {
      const std::string name = line.substr(2, line.rfind(' ', line.rfind(' ') - 1) - 2);
      wanted = name.starts_with(prefix) && seen++ % every == 0;
      if (!wanted) continue;
      photos.push_back({name, read_grey(folder / name, photos.size()), {}});
      if (photos.back().grey.empty())
        throw Error(fmt::format("{}: cannot be read", (folder / name).string()));
    } else if (const LabelledFace face = parse_face(line); wanted && !face.box.empty()) {
      photos.back().faces.push_back(face);
    }
  }
  return photos;
}

std::vector<Photo> read_scenes(const Sources& sources) {
  std::vector<Photo> scenes =
      read_photos(sources.shared / "labels/wider-train.txt", sources.sets / "wider-train");
  std::ranges::copy(
      read_photos(sources.shared / "labels/wider-val-train.txt", sources.sets / "wider-val"),
      std::back_inserter(scenes));
  return scenes;
}

DetectionData::DetectionData(const Sources& sources, int every_portrait)
    : scenes(read_scenes(sources)),
      portraits(read_photos(sources.shared / "labels/fairface-landmarks.txt",
                            sources.sets / "fairface", "train/", every_portrait)),
      backgrounds(read_backgrounds(sources)) {
  std::erase_if(portraits, [](const Photo& photo) { return photo.faces.empty(); });
  fmt::print("{} scenes, {} portraits, {} backgrounds\n", scenes.size(), portraits.size(),
             backgrounds.size());
}

double weight_of(const Photo& photo, const LabelledFace& face) {
  return std::min(1.0F, size_of(face.box) / 36) / std::pow(photo.faces.size(), 0.2);
}

Urn<Place> faces_of(const DetectionData& data, Split split, float smallest) {
  Urn<Place> urn;
  for (size_t i = 0; i < data.scenes.size(); ++i) {
    if (DetectionData::split_of(i) != split) continue;
    const Photo& photo = data.scenes[i];
    for (const LabelledFace& face : photo.faces) {
      if (size_of(face.box) >= smallest) urn.add({&photo, face}, weight_of(photo, face));
    }
  }
  return urn;
}

cv::Rect2f to_crop(const Placement& place, const cv::Rect2f& box) {
  return box_around(place.to_crop(centre_of(box)), cv::Size2d(box.width / cv::norm(place.across),
                                                              box.height / cv::norm(place.down)));
}

}  // namespace agelens::trainer
