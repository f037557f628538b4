#include "agelens/agelens.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstring>

#include "analyse/still_analyser.hpp"
#include "base/error.hpp"
#include "focus/assessor.hpp"
#include "owned_record.hpp"
#include "smooth/ager.hpp"
#include "track/follower.hpp"

namespace agelens {
namespace {

thread_local std::array<char, 1024> latest_error;

/// No exception may reach C.
template <class Work>
auto or_null(const Work& work) noexcept -> decltype(work()) {
  try {
    return work();
  } catch (const std::exception& error) {
    std::snprintf(latest_error.data(), latest_error.size(), "%s", error.what());
    return nullptr;
  }
}

template <class Object>
Object& given(Object* object, const char* name) {
  if (object == nullptr) throw Error(fmt::format("{} is NULL", name));
  return *object;
}

AgelensSettings checked(const AgelensSettings* theirs) {
  AgelensSettings ours{};
  if (theirs == nullptr) return ours;
  if (theirs->size < sizeof ours.size) throw Error("settings.size must be sizeof(AgelensSettings)");
  std::memcpy(&ours, theirs, std::min(theirs->size, sizeof ours));
  const auto check = [](const char* name, float value, int most) {
    if (value >= 0 && value <= static_cast<float>(most)) return;
    throw Error(fmt::format("settings.{} is {}, and must be 0 to {}", name, value, most));
  };
  check("threshold", ours.threshold, 1);
  check("min_size", ours.min_size, kMaxSide);
  check("age_limit", ours.age_limit, 120);
  return ours;
}

Luma checked(const AgelensLuma* picture) {
  const auto& [data, width, height, stride, limited_range] = given(picture, "the picture");
  given(data, "the picture's data");
  if (std::min(width, height) < 1 || std::max(width, height) > kMaxSide) {
    throw Error(
        fmt::format("the picture is {}x{}; a side must be 1 to {}", width, height, kMaxSide));
  }
  if (stride < width && stride > -width) {
    throw Error(fmt::format("the picture's stride, {}, is less than its width, {}", stride, width));
  }
  return {.data = data,
          .width = width,
          .height = height,
          .stride = stride,
          .limited_range = limited_range};
}

/// The settings that the follower and the still detector share.
template <class Settings>
Settings finding(const AgelensSettings& chosen) {
  Settings settings;
  if (chosen.threshold > 0) settings.threshold = chosen.threshold;
  if (chosen.min_size > 0) settings.min_size = chosen.min_size;
  return settings;
}

class Analyser {
 public:
  explicit Analyser(const AgelensSettings& settings)
      : source_(settings.source != nullptr ? settings.source : "agelens"),
        model_(settings.model != nullptr ? settings.model : "default"),
        detector_(settings.detector != nullptr ? settings.detector : "default"),
        still_settings_(finding<StillSettings>(settings)),
        follow_settings_(finding<FollowSettings>(settings)),
        age_settings_{.limit = settings.age_limit},
        follower_(detector_),
        ager_(model_) {
    if (settings.every_frame) follow_settings_.interval = age_settings_.interval = 1;
  }

  FrameRecord next_frame(const Luma& frame, double seconds) {
    if (!std::isfinite(seconds)) throw Error("the frame's time is not a finite number");
    const double step = seconds - latest_seconds_.value_or(seconds);
    latest_seconds_ = seconds;
    if (step < 0) reset();
    clock_ += std::clamp(step, 0.0, 1e6);
    FrameRecord record{.source = source_, .frame = frames_++, .pts = seconds, .clock = clock_};
    follower_.follow(frame, follow_settings_, record);
    assessor_.assess(frame, record);
    ager_.age(frame, age_settings_, record);
    return record;
  }

  FrameRecord photo(const Luma& picture) {
    if (!still_) still_.emplace(model_, detector_);
    FrameRecord record = still_->analyse(picture, still_settings_, age_settings_.limit);
    record.source = source_;
    return record;
  }

  void reset() {
    follower_.reset();
    assessor_.reset();
    ager_.reset();
  }

 private:
  std::string source_;
  std::string model_;
  std::string detector_;
  StillSettings still_settings_;
  FollowSettings follow_settings_;
  AgeSettings age_settings_;
  Follower follower_;
  Assessor assessor_;
  Ager ager_;
  std::optional<StillAnalyser> still_;
  std::optional<double> latest_seconds_;
  double clock_ = 0;
  int64_t frames_ = 0;
};

}  // namespace
}  // namespace agelens

using agelens::checked;
using agelens::given;
using agelens::or_null;
using agelens::OwnedRecord;

namespace {

agelens::Analyser* unwrapped(AgelensAnalyser* handle) {
  return reinterpret_cast<agelens::Analyser*>(handle);
}

}  // namespace

const char* agelens_version() {
  return AGELENS_VERSION;
}

const char* agelens_error() {
  return agelens::latest_error.data();
}

AgelensAnalyser* agelens_analyser_new(const AgelensSettings* settings) {
  return or_null(
      [&] { return reinterpret_cast<AgelensAnalyser*>(new agelens::Analyser(checked(settings))); });
}

void agelens_analyser_free(AgelensAnalyser* analyser) {
  delete unwrapped(analyser);
}

AgelensRecord* agelens_analyse_frame(AgelensAnalyser* analyser, const AgelensLuma* frame,
                                     double seconds) {
  return or_null([&] {
    return new OwnedRecord(
        given(unwrapped(analyser), "the analyser").next_frame(checked(frame), seconds));
  });
}

void agelens_analyser_reset(AgelensAnalyser* analyser) {
  or_null([&] {
    given(unwrapped(analyser), "the analyser").reset();
    return analyser;
  });
}

AgelensRecord* agelens_analyse_photo(AgelensAnalyser* analyser, const AgelensLuma* photo) {
  return or_null([&] {
    return new OwnedRecord(given(unwrapped(analyser), "the analyser").photo(checked(photo)));
  });
}

const char* agelens_record_json(const AgelensRecord* record) {
  return or_null(
      [&] { return static_cast<const OwnedRecord&>(given(record, "the record")).json(); });
}

void agelens_record_free(AgelensRecord* record) {
  delete static_cast<OwnedRecord*>(record);
}
