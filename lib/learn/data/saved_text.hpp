#pragma once

#include <filesystem>
#include <string>

namespace agelens {

/// A text file as UTF-8, from UTF-8, UTF-16 with a byte-order mark or Windows-1252.
/// Throws Error naming the file and the cause.
std::string read_text(const std::filesystem::path& path, size_t max_bytes);

/// With A to Z as a to z.
std::string lower_case(std::string text);

}  // namespace agelens
