#include "learn/data/faces.hpp"

#include <omp.h>

#include <opencv2/imgproc.hpp>
#include <sstream>

#include "align/five_point.hpp"
#include "base/error.hpp"
#include "detect/still_detector.hpp"
#include "learn/data/saved_text.hpp"
#include "learn/parallel.hpp"
#include "photo/read_photo.hpp"

namespace agelens {
namespace {

namespace fs = std::filesystem;

Shape read_points(const fs::path& photo) {
  const fs::path name = fs::path(photo.filename()).replace_extension(".pts");
  const fs::path folder = photo.parent_path();
  fs::path path = folder / name;
  for (const fs::path& other :
       {folder / ".." / "points" / name, folder / ".." / "points" / lower_case(name),
        folder / lower_case(name)}) {
    if (std::error_code ignored; !fs::exists(path, ignored)) path = other;
  }
  std::istringstream text(read_text(path, 1 << 16));
  text.imbue(std::locale::classic());
  text.ignore(1 << 16, '{');
  Shape shape;
  bool sound = true;
  for (cv::Point2f& point : shape) {
    sound &= text >> point.x >> point.y && cv::norm(point) < kMaxSide;
  }
  char last = 0;
  if (!sound || !(text >> last) || last != '}') {
    throw Error(path.string() + ": not FG-NET's 68 points");
  }
  return shape;
}

std::optional<LabelledFace> find_face(const Label& label, FaceSource::Kind kind,
                                      StillDetector* detector) {
  LabelledFace face{label, read_photo(label.file)};
  if (kind == FaceSource::Kind::kPoints) {
    const Shape shape = read_points(label.file);
    face.found = {cv::boundingRect(shape), landmarks_of(shape), 1};
    face.shape = shape;
  } else if (kind == FaceSource::Kind::kCropped) {
    const cv::Rect2f whole({}, cv::Size2f(face.photo.size()));
    face.found = {whole, mean_landmarks(whole), 1};
  } else {
    // The subject of a labelled photo is never a speck, and specks are what take long to find.
    StillSettings settings;
    settings.min_size =
        std::max<float>(settings.min_size, std::min(face.photo.cols, face.photo.rows) / 12.0F);
    auto faces = detector->detect(Luma::of(face.photo), settings);
    if (faces.empty() && settings.min_size > StillSettings().min_size) {
      faces = detector->detect(Luma::of(face.photo), {});
    }
    const Detection* subject = subject_of(faces, face.photo.size());
    if (subject == nullptr) return {};
    face.found = *subject;
  }
  return face;
}

}  // namespace

LabelledFace LabelledFace::trimmed() const {
  constexpr float kWidestEyes = 72;
  const float eyes = frontal_eye_distance(found.landmarks);
  const cv::Point2f middle = align_five_points(found.landmarks, 2).to_frame({1, 1});
  const cv::Rect kept =
      cv::Rect(box_around(middle, {4.2F * eyes, 4.4F * eyes})) & cv::Rect({}, photo.size());
  LabelledFace small = *this;
  if (std::min(kept.width, kept.height) < 8) return small;
  // Shrinking a little would soften the face, and save little.
  const float scale = eyes > 1.4F * kWidestEyes
                          ? std::max(kWidestEyes / eyes, 1.0F / std::min(kept.width, kept.height))
                          : 1;
  small.photo = cv::Mat();
  cv::resize(photo(kept), small.photo, {}, scale, scale, cv::INTER_AREA);
  const auto moved = [&](cv::Point2f point) { return (point - cv::Point2f(kept.tl())) * scale; };
  small.found.box = {moved(found.box.tl()), moved(found.box.br())};
  for (cv::Point2f& point : small.found.landmarks) point = moved(point);
  if (small.shape) {
    for (cv::Point2f& point : *small.shape) point = moved(point);
  }
  return small;
}

void for_each_face(Labels& labels, const FaceSource& source, const Watcher& watcher,
                   const std::function<void(int, const LabelledFace&)>& use) {
  std::vector<std::unique_ptr<StillDetector>> detectors(omp_get_max_threads());
  if (source.kind == FaceSource::Kind::kDetector) {
    for (auto& detector : detectors) detector = make_still_detector(source.detector);
  }
  std::vector<Skipped> skipped(labels.rows.size());
  watcher.begin("Finding faces", labels.rows.size());
  parallel_for(labels.rows.size(), [&](int row) {
    const Label& label = labels.rows[row];
    std::optional<LabelledFace> face;
    try {
      face = find_face(label, source.kind, detectors[omp_get_thread_num()].get());
      if (!face) skipped[row] = {label.file.string() + ": no face was found", false, row};
    } catch (const Error& cause) {
      skipped[row] = {cause.what(), true, row};
    }
    if (face) use(row, *face);
    watcher.step();
  });
  std::erase_if(skipped, [](const Skipped& each) { return each.why.empty(); });
  labels.skipped.insert(labels.skipped.end(), skipped.begin(), skipped.end());
}

std::vector<LabelledFace> load_faces(Labels& labels, const FaceSource& source,
                                     const Watcher& watcher) {
  std::vector<LabelledFace> faces(labels.rows.size());
  for_each_face(labels, source, watcher,
                [&](int row, const LabelledFace& face) { faces[row] = face.trimmed(); });
  std::erase_if(faces, [](const LabelledFace& face) { return face.photo.empty(); });
  return faces;
}

}  // namespace agelens
