// fuzz --target=NAME [--write-seeds=FOLDER] [libFuzzer's arguments]
// `--write-seeds` first writes the target's seeds into the folder. `./run fuzz` drives this.

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <span>

#include "base/error.hpp"
#include "record/json.hpp"
#include "support/support.hpp"
#include "target.hpp"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

namespace agelens::fuzz {
namespace {

const std::map<std::string_view, const Target*> kTargets = {
    {"network", &kNetwork},     {"recipe-model", &kRecipeModel},
    {"focus", &kFocus},         {"gallery", &kGallery},
    {"recipe", &kRecipe},       {"zones", &kZones},
    {"labels", &kLabels},       {"records", &kRecords},
    {"photo", &kPhoto},         {"metas", &kMetas},
    {"container", &kContainer}, {"results", &kResults},
    {"config", &kConfig}};

const Target* chosen = nullptr;

void write_seeds(const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  int count = 0;
  for (const std::string& seed : chosen->seeds()) {
    chosen->run(seed);  // Throws if it is refused, and so would test nothing.
    testing::write_file(folder / fmt::format("seed-{}", count++), seed);
  }
}

}  // namespace

void require(bool holds, const char* promise) {
  if (holds) return;
  fmt::print(stderr, "A broken promise: {}\n", promise);
  std::abort();
}

void require_sound(const FrameRecord& record) {
  FrameRecord read;
  try {
    read = frame_from_json(to_json(record));
  } catch (const Error& error) {
    require(false, error.what());
  }
  for (const Face& face : read.faces) {
    require(!face.box.empty() && (face.box & cv::Rect2f(0, 0, read.width, read.height)) == face.box,
            "a box lies inside the frame");
  }
  for (const Face& face : record.faces) {
    require(face.confidence >= 0 && face.confidence <= 1.01, "a confidence is from 0 to 1");
    require(face.quality.value_or(0) >= -0.01 && face.quality.value_or(0) <= 1.01,
            "a quality is from 0 to 1");
    require(!face.focus || (face.focus->score >= -0.01 && face.focus->score <= 100.01),
            "a focus score is from 0 to 100");
    require(!face.age || (face.age->low <= face.age->years && face.age->years <= face.age->high),
            "an age lies in its interval");
  }
}

std::string as_file(std::string_view bytes) {
  static const testing::Scratch scratch;
  testing::write_file(scratch / "input", std::string(bytes));
  return scratch / "input";
}

}  // namespace agelens::fuzz

using agelens::fuzz::chosen;

#pragma GCC visibility push(default)

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  for (const std::string_view argument : std::span(*arguments, *count)) {
    const std::string_view value = argument.substr(argument.find('=') + 1);
    if (argument.starts_with("--target=")) chosen = agelens::fuzz::kTargets.at(value);
    if (argument.starts_with("--write-seeds=") && chosen != nullptr)
      agelens::fuzz::write_seeds(value);
  }
  agelens::fuzz::require(chosen != nullptr, "--target=NAME is given");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
  chosen->run({reinterpret_cast<const char*>(data), size});
  return 0;
} catch (const agelens::Error&) {
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  if (chosen->mutate != nullptr && seed % 16 != 0) {
    const std::string changed = chosen->mutate({reinterpret_cast<char*>(data), size}, seed);
    if (!changed.empty() && changed.size() <= most) {
      std::ranges::copy(changed, data);
      return changed.size();
    }
  }
  return LLVMFuzzerMutate(data, size, most);
}

#pragma GCC visibility pop
