#pragma once

#include <string>

namespace agelens {

/// The one line of a file or pipe, without a byte-order mark or line ending. Throws an Error that
/// names the file, and quotes nothing from it.
std::string read_password(const std::string& path);

}  // namespace agelens
