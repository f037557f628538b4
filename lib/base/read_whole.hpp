#pragma once

#include <filesystem>
#include <string>

namespace agelens {

/// A whole file. Throws an Error with the bare cause, at once if it is larger than `max_bytes`.
std::string read_whole(const std::filesystem::path& path, size_t max_bytes);

}  // namespace agelens
