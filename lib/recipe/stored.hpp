#pragma once

#include <map>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <string>

namespace agelens {

struct ModelFile;

/// A row for each example, unless said otherwise.
using Matrix = cv::Mat_<float>;
using Arrays = std::map<std::string, cv::Mat>;

/// The arrays of a model file whose names start alike.
struct Stored {
  const ModelFile& file;
  std::string prefix;

  [[nodiscard]] Stored under(const std::string& name) const { return {file, prefix + name + "/"}; }
  [[nodiscard]] bool has(const std::string& name) const;
  /// Throws Error unless it has that type and size, and is not empty; -1 takes any size.
  [[nodiscard]] const cv::Mat& get(const std::string& name, int type, int rows = -1,
                                   int columns = -1) const;
};

/// What feature extractors learnt beforehand: BSIF filters and the shape model. A trained model
/// holds a copy of those that it uses.
class Parts {
 public:
  /// For training: parts come from their own files.
  Parts();
  /// For a trained model: parts come from it alone.
  explicit Parts(const ModelFile& model);

  /// `name` is a shipped name or the path of a `.KIND.agm` file. Throws Error.
  Stored get(const std::string& kind, const std::string& name);

  [[nodiscard]] const Arrays& arrays() const;

 private:
  std::shared_ptr<ModelFile> held_;
  bool reads_files_;
};

}  // namespace agelens
