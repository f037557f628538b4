#include "model/store.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <tuple>
#include <vector>

#include "base/error.hpp"
#include "base/read_whole.hpp"
#include "model/model_file.hpp"

namespace agelens {
namespace {

namespace fs = std::filesystem;

/// The shared library or program that this code was linked into.
fs::path own_binary() {
  Dl_info info{};
  link_map* map = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_binary), &info, reinterpret_cast<void**>(&map),
          RTLD_DL_LINKMAP);
  const bool is_library = map != nullptr && map->l_name[0] != '\0';
  std::error_code ignored;
  return fs::canonical(is_library ? map->l_name : "/proc/self/exe", ignored);
}

std::vector<fs::path> model_folders() {
  std::vector<fs::path> folders;
  if (const char* chosen = secure_getenv("AGELENS_MODELS")) folders.emplace_back(chosen);
  // The build tree has share/agelens/models too. The deepest binary is the installed plugin, in
  // lib/<triplet>/gstreamer-1.0.
  fs::path folder = own_binary().parent_path();
  for (int level = 0; level < 4; ++level, folder = folder.parent_path()) {
    std::error_code ignored;
    if (const fs::path found = folder / "share/agelens/models"; fs::exists(found, ignored)) {
      folders.push_back(found);
      break;
    }
  }
  folders.emplace_back(AGELENS_MODEL_DIR);
  return folders;
}

[[noreturn]] void fail(const fs::path& path, std::string_view cause) {
  throw Error(fmt::format("model {}: {}", path.string(), cause));
}

}  // namespace

fs::path locate_model(const std::string& name_or_path, const std::string& suffix) {
  std::error_code ignored;
  if (name_or_path.find_first_of("/.") != std::string::npos) return name_or_path;
  for (const fs::path& folder : model_folders()) {
    if (fs::path path = folder / (name_or_path + suffix); fs::exists(path, ignored)) return path;
  }
  if (fs::is_regular_file(name_or_path, ignored)) return name_or_path;
  std::string searched;
  for (const fs::path& folder : model_folders()) {
    searched.append(searched.empty() ? "" : " or ").append(folder.string());
  }
  fail(name_or_path, fmt::format("no such file, and no {}{} among the shipped models in {}",
                                 name_or_path, suffix, searched));
}

ModelFile read_model(const fs::path& path, const std::string& kind) {
  try {
    ModelFile file = ModelFile::from_bytes(read_whole(path, ModelFile::kMaxBytes));
    if (file.kind != kind) throw Error(fmt::format("its kind is '{}', not '{}'", file.kind, kind));
    return file;
  } catch (const Error& cause) {
    fail(path, cause.what());
  }
}

std::shared_ptr<const void> detail::shared_model(const fs::path& path, const std::string& kind,
                                                 const ModelBuilder& build) {
  using Key = std::tuple<fs::path, std::string, fs::file_time_type>;
  static std::mutex mutex;
  static std::map<Key, std::weak_ptr<const void>> loaded;

  std::error_code ignored;
  const Key key(fs::absolute(path, ignored), kind, fs::last_write_time(path, ignored));
  const std::scoped_lock lock(mutex);
  std::erase_if(loaded, [](const auto& entry) { return entry.second.expired(); });
  if (auto model = loaded[key].lock()) return model;
  const ModelFile file = read_model(path, kind);
  try {
    auto model = build(file);
    loaded[key] = model;
    return model;
  } catch (const std::exception& cause) {
    fail(path, cause.what());
  }
}

}  // namespace agelens
