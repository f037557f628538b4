#include "recipe/stored.hpp"

#include "base/error.hpp"
#include "model/model_file.hpp"
#include "model/store.hpp"

namespace agelens {

bool Stored::has(const std::string& name) const {
  return file.arrays.contains(prefix + name);
}

const cv::Mat& Stored::get(const std::string& name, int type, int rows, int columns) const {
  const cv::Mat& array = file.array(prefix + name, type, rows, columns);
  if (array.empty()) throw Error("the array '" + prefix + name + "' is empty");
  return array;
}

Parts::Parts() : held_(std::make_shared<ModelFile>()), reads_files_(true) {}

Parts::Parts(const ModelFile& model)
    : held_(std::make_shared<ModelFile>(model)), reads_files_(false) {}

Stored Parts::get(const std::string& kind, const std::string& name) {
  Stored part{*held_, kind + "/" + name + "/"};
  if (reads_files_) {
    const ModelFile file = read_model(locate_model(name, "." + kind + ".agm"), kind);
    for (const auto& [key, array] : file.arrays) held_->arrays[part.prefix + key] = array;
  }
  return part;
}

const Arrays& Parts::arrays() const {
  return held_->arrays;
}

}  // namespace agelens
