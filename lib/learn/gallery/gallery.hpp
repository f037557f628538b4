#pragma once

#include "learn/data/faces.hpp"
#include "learn/gallery/face_space.hpp"
#include "recipe/recipe_model.hpp"

namespace agelens {

struct GallerySettings {
  std::string model = "eigenface-groups";  ///< Any recipe model that answers with age groups.
  bool plain = false;                      ///< Pixels alone, compared as in the paper.
  float strangers = 0.05F;  ///< The share of strangers that the threshold may accept.
};

/// Which enrolled people a face is compared with.
enum class Search : uint8_t {
  kGroupFirst,  ///< Those of its age group; then, if none is near enough, everyone.
  kGroup,       ///< Those of its age group alone, as in the paper.
  kAll,
};

struct Recognition {
  enum class Verdict : uint8_t { kKnown, kUnknown, kNotAFace };
  Verdict verdict = Verdict::kUnknown;
  std::string nearest;  ///< Whatever the verdict. Empty if no one was compared.
  float distance = 0;
  float group_age = 0;  ///< The middle of the face's age group.
};

/// Age-dependent eigenface recognition. A gallery holds a signature of each photo.
class Gallery {
 public:
  static constexpr int kFewestPhotos = 6;

  /// A file of kind "gallery". Its thresholds come from photos held out in turn. Throws Error.
  static ModelFile enrol(std::span<const LabelledFace> faces, const GallerySettings& settings);
  /// Throws Error naming the file and the cause.
  static std::shared_ptr<const Gallery> load(const std::filesystem::path& path);

  explicit Gallery(const ModelFile& file);

  [[nodiscard]] Recognition recognise(const FaceView& face, Search search) const;

 private:
  Describer describer_;
  std::shared_ptr<const RecipeModel> ages_;
  std::vector<std::string> names_;
  std::vector<std::vector<float>> groups_;  ///< Those that each person's photos fell in.
  FaceSpace space_;
  float known_;  ///< The farthest from a signature that is that person.
  float face_;   ///< The farthest from face space that is a face.
};

}  // namespace agelens
