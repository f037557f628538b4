#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

namespace agelens {

struct ModelFile;

/// The file for a shipped model's name, or for a path. `suffix` completes a shipped name. Shipped
/// models are looked for in $AGELENS_MODELS, then beside the library or program that holds this
/// code: in its build tree, or under its installation prefix. Throws Error.
std::filesystem::path locate_model(const std::string& name_or_path,
                                   const std::string& suffix = ".agm");

/// Reads a model file of the given kind. Throws Error naming the file and the cause.
ModelFile read_model(const std::filesystem::path& path, const std::string& kind);

namespace detail {
using ModelBuilder = std::function<std::shared_ptr<const void>(const ModelFile&)>;
std::shared_ptr<const void> shared_model(const std::filesystem::path& path, const std::string& kind,
                                         const ModelBuilder& build);
}  // namespace detail

/// Loads a model, or returns the copy that another stream in the process holds. A kind always has
/// the same `Model`. Whatever `build` throws becomes an Error that names the file. Thread-safe.
template <class Model, class Builder>
std::shared_ptr<const Model> shared_model(const std::filesystem::path& path,
                                          const std::string& kind, Builder build) {
  return std::static_pointer_cast<const Model>(detail::shared_model(path, kind, build));
}

}  // namespace agelens
