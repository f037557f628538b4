#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace agelens {

/// One input of `annotate`.
struct Recording {
  std::string name;            ///< For records and messages: as given, less any password.
  std::filesystem::path path;  ///< Of a local file, or else empty and
  std::string uri;             ///< this is set.
  std::filesystem::path copy;  ///< Where its copy goes, if one is wanted.

  static Recording from(const std::string& path_or_uri);

  /// Whether it can be read twice with the same result.
  [[nodiscard]] bool is_file() const;
};

/// Text without the user names, passwords and tokens of any URI in it.
std::string without_secrets(const std::string& text);

/// Whether the name ends as those of videos do, in any letter case.
bool named_as_video(const std::filesystem::path& path);

/// A name's ending in lower case, with its dot.
std::string ending_of(const std::filesystem::path& path);

/// Changes whenever the file does. Empty if there is no such file.
std::string stamp_of(const std::filesystem::path& path);

/// The advice that ends a message about a file which we cannot decode. `options` are FFmpeg's,
/// each with a space after it.
std::string conversion_advice(const Recording& recording, const char* options = "");

/// Throws Error if a recording that starts with `head` is of a kind that GStreamer would misread.
void check_kind(const Recording& recording, std::string_view head);

/// Throws Error with the cause if a local file cannot be opened, is empty, or fails `check_kind`.
void check_readable(const Recording& recording);

}  // namespace agelens
