#pragma once

#include <filesystem>
#include <string_view>

namespace agelens {

/// Replaces `path` with `bytes`, so that a crash leaves the old file or the new, never a part.
/// Throws Error.
void write_atomically(const std::filesystem::path& path, std::string_view bytes);

}  // namespace agelens
