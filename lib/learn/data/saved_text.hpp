#pragma once

#include <filesystem>
#include <string>

namespace agelens {

/// A file of UTF-8 text, less any byte-order mark. Throws Error naming the file and the cause.
std::string read_text(const std::filesystem::path& path, size_t max_bytes);

/// With A to Z as a to z.
std::string lower_case(std::string text);

}  // namespace agelens
