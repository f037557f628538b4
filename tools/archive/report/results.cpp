#include "archive/report/results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/json_text.hpp"
#include "record/json.hpp"

namespace agelens {
namespace {

using Json = nlohmann::json;

constexpr const char* kFormat = "agelens-results";
constexpr int kVersion = 1;
constexpr int kDeepest = 16;

Json stored(const Result& result) {
  Json tracks = Json::array();
  for (const TrackResult& track : result.tracks) {
    Json& entry = tracks.emplace_back(Json::parse(to_json(track.end)));
    if (!track.thumbnail.empty()) entry["thumbnail"] = track.thumbnail;
  }
  return {{"source", result.source},     {"stamp", result.stamp},
          {"settings", result.settings}, {"age_limit", result.age_limit},
          {"frames", result.frames},     {"seconds", result.seconds},
          {"fault", result.fault},       {"tracks", std::move(tracks)}};
}

Result restored(const Json& json) {
  Result result{.source = json.at("source"),
                .stamp = json.at("stamp"),
                .settings = json.at("settings"),
                .age_limit = json.at("age_limit"),
                .frames = json.at("frames"),
                .seconds = json.at("seconds"),
                .fault = json.at("fault")};
  for (const Json& track : json.at("tracks")) {
    result.tracks.push_back({event_from_json(track.dump()), track.value("thumbnail", "")});
  }
  return result;
}

/// Parsing needs no stack, but `dump` does.
bool is_shallow(const Json& json, int levels) {
  if (!json.is_structured()) return true;
  return levels > 0 && std::all_of(json.begin(), json.end(), [&](const Json& member) {
           return is_shallow(member, levels - 1);
         });
}

std::vector<Result> parsed(std::istream& file) {
  const Json json = Json::parse(file);
  if (!is_shallow(json, kDeepest)) throw Error("is nested too deeply to be a file of results");
  if (json.value("format", "") != kFormat) throw Error("is not a file of results");
  if (const int version = json.at("version"); version > kVersion) {
    throw Error(
        fmt::format("has version {}, from a newer agelens; this one reads {}", version, kVersion));
  }
  std::vector<Result> results;
  for (const Json& input : json.at("inputs")) results.push_back(restored(input));
  return results;
}

}  // namespace

std::string results_json(std::span<const Result> results) {
  Json inputs = Json::array();
  for (const Result& result : results) inputs.push_back(stored(result));
  return json_text(
             Json{{"format", kFormat}, {"version", kVersion}, {"inputs", std::move(inputs)}}) +
         '\n';
}

std::vector<Result> read_results(const std::filesystem::path& path) {
  try {
    std::ifstream file(path);
    if (!file) throw Error("cannot be read: " + std::generic_category().message(errno));
    return parsed(file);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", path.string(), error.what()));
  } catch (const std::exception& error) {
    throw Error(fmt::format("{}: is truncated or damaged ({:.200})", path.string(), error.what()));
  }
}

std::string as_stored(const std::string& text) {
  return Json::parse(json_text(Json(text)));
}

}  // namespace agelens
