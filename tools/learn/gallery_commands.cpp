#include <fmt/core.h>
#include <sys/stat.h>

#include "agelens/commands.hpp"
#include "base/json_text.hpp"
#include "common/table.hpp"
#include "learn/gallery/gallery.hpp"
#include "model/model_file.hpp"
#include "photos.hpp"

namespace agelens {
namespace {

/// No one else may read the file, even while it is being written.
void save_privately(const ModelFile& file, const std::filesystem::path& path) {
  using std::filesystem::perms;
  umask(S_IRWXG | S_IRWXO);
  if (is_regular_file(path)) {  // What replaces a file takes its permissions.
    permissions(path, perms::group_all | perms::others_all, std::filesystem::perm_options::remove);
  }
  file.save(path);
}

}  // namespace

int run_gallery(const GalleryOptions& options) {
  int status = kDone;
  const auto faces = load_photos(options.photos, Needed::kPerson, status);
  const ModelFile file =
      Gallery::enrol(faces, {.model = options.model, .strangers = options.strangers});
  save_privately(file, options.output);
  fmt::print("{}: {} people from {} photos\n", printable(options.output), file.info["names"].size(),
             faces.size());
  return status;
}

int run_recognise(const RecogniseOptions& options) {
  const auto gallery = Gallery::load(options.gallery);
  const Search search = options.search == "all"     ? Search::kAll
                        : options.search == "group" ? Search::kGroup
                                                    : Search::kGroupFirst;
  Labels labels;
  for (const std::string& image : options.images) labels.rows.push_back({image});
  std::vector<std::optional<Recognition>> results(labels.rows.size());
  for_each_face(labels, face_source({.detector = options.detector, .cropped = options.cropped}),
                progress_watcher(), [&](int row, const LabelledFace& face) {
                  results[row] = gallery->recognise(face.trimmed().view(), search);
                });
  std::vector<bool> failed(results.size());
  std::erase_if(labels.skipped, [](const Skipped& skipped) { return !skipped.faulty; });
  for (const Skipped& skipped : labels.skipped) failed[skipped.row] = true;
  const int status = report_skipped(labels);

  constexpr std::array kVerdicts = {"known", "unknown", "not-a-face"};
  Table table({"photo", "verdict", "person", "distance"});
  for (size_t i = 0; i < results.size(); ++i) {
    if (failed[i]) continue;
    const Recognition result = results[i].value_or(Recognition{Recognition::Verdict::kNotAFace});
    const char* verdict = kVerdicts.at(static_cast<size_t>(result.verdict));
    const bool known = result.verdict == Recognition::Verdict::kKnown;
    const bool compared =
        result.verdict != Recognition::Verdict::kNotAFace && !result.nearest.empty();
    table.add({printable(options.images[i]), verdict, known ? printable(result.nearest) : "",
               compared ? fmt::format("{:.3f}", result.distance) : ""});
    if (!options.json) continue;
    nlohmann::ordered_json line = {
        {"source", options.images[i]}, {"verdict", verdict}, {"person", nullptr}};
    if (known) line["person"] = result.nearest;
    if (compared) {
      line["distance"] = rounded(result.distance, 3);
      line["group_age"] = result.group_age;
    }
    fmt::print("{}\n", json_text(line));
  }
  if (!options.json && !table.empty()) fmt::print("{}", table.text());
  return status;
}

}  // namespace agelens
