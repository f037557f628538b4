#pragma once

#include <filesystem>
#include <string>

namespace agelens {

inline constexpr const char* kSaveAsUtf8 =
    "save the file as UTF-8, which spreadsheets call \"CSV UTF-8\"";

/// A text file: as UTF-8 if a byte-order mark names its encoding, and otherwise byte for byte.
/// Throws Error naming the file and the cause.
std::string read_saved(const std::filesystem::path& path, size_t max_bytes);

/// The same, but all of it must then be UTF-8.
std::string read_text(const std::filesystem::path& path, size_t max_bytes);

bool is_utf8(std::string_view text);

/// For comparing names: in lower case, and with one spelling of each accented letter. Bytes that
/// are not UTF-8 stay as they are.
std::string lower_case(const std::string& text);

}  // namespace agelens
