#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "detect/detection.hpp"
#include "estimate/age_reading.hpp"
#include "image/luma.hpp"

namespace agelens {

struct ModelFile;

/// How much a reading may cost. A track averages many frames; a still has only itself.
/// A track reads every other frame in a mirror, which averages more error away at no cost.
enum class Effort : uint8_t { kFrame, kMirroredFrame, kStill };

/// Reads ages for one stream. One thread at a time.
class AgeEstimator {
 public:
  virtual ~AgeEstimator() = default;

  virtual AgeReading read(const Luma& frame, const Detection& face, Effort effort) = 0;

  /// Whether one of its readings means that there was no face to read, which then gets no age.
  [[nodiscard]] virtual bool sees_no_face(const AgeReading& /*reading*/,
                                          const Detection& /*face*/) const {
    return false;
  }
};

/// A trained age model. It never changes, and streams share it.
class AgeModel : public std::enable_shared_from_this<AgeModel> {
 public:
  virtual ~AgeModel() = default;

  /// The estimator keeps the model alive.
  [[nodiscard]] virtual std::unique_ptr<AgeEstimator> estimator() const = 0;

  /// Builds the model that a file of kind "age" describes.
  static std::shared_ptr<const AgeModel> from(const ModelFile& file);
  /// `model` is a shipped name or a path. Throws Error.
  static std::shared_ptr<const AgeModel> load(const std::string& model = "default");
};

}  // namespace agelens
