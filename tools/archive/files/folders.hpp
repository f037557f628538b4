#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace agelens {

struct Listing {
  std::vector<std::filesystem::path> files;  ///< Sorted.
  std::vector<std::string> faults;           ///< Folders that cannot be read, or nothing found.
  size_t passed_over = 0;                    ///< Files that were not wanted.
};

/// The files in a folder and below it, except hidden ones. Links are followed, and no folder is
/// entered twice. `kind` is what a fault calls the wanted files.
Listing list_folder(const std::filesystem::path& folder,
                    bool (*wanted)(const std::filesystem::path&), const char* kind);

/// The same for each folder among `inputs`, in their order. Whatever is no folder counts as a file.
Listing list_inputs(const std::vector<std::string>& inputs,
                    bool (*wanted)(const std::filesystem::path&), const char* kind);

}  // namespace agelens
