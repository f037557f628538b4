#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace agelens {
struct ModelFile;
}

namespace agelens::fuzz {

/// Changes a model file's settings or arrays, and gives it a right checksum: a change of mere bytes
/// would never get past that. Empty if `bytes` are no model file.
std::string mutate_model(std::string_view bytes, uint32_t seed);

/// Gives a network's arrays the sizes that its wiring asks for. Throws if that is malformed.
void fit_arrays_to_wiring(ModelFile& file);

}  // namespace agelens::fuzz
