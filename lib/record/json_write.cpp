// Lines are formatted directly: building a JSON tree for each would cost more than following the
// faces does.

#include <fmt/compile.h>
#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "record/geometry.hpp"
#include "record/json.hpp"
#include "record/names.hpp"

namespace agelens {
namespace {

constexpr int kTimeDecimals = 6;

/// Appends values, each after its `lead`: the punctuation and key that come before it.
class Line {
 public:
  void raw(std::string_view text) { out_ += text; }

  template <class Integer>
  void integer(std::string_view lead, Integer value) {
    raw(lead);
    raw(fmt::format_int(value).c_str());
  }

  void number(std::string_view lead, double value, int decimals) {
    raw(lead);
    const double scale = std::pow(10, decimals);
    const double rounded = std::round(value * scale) / scale;
    const size_t start = out_.size();
    fmt::format_to(std::back_inserter(out_), FMT_COMPILE("{}"),
                   std::isfinite(rounded) ? rounded : 0);
    if (out_.find_first_of(".e", start) == std::string::npos) raw(".0");
  }

  void time(std::string_view lead, const std::optional<double>& seconds) {
    if (seconds) number(lead, *seconds, kTimeDecimals);
  }

  /// For our own words, which need no escaping.
  void word(std::string_view lead, std::string_view value) {
    out_.append(lead).append("\"").append(value).append("\"");
  }

  /// For a user's string, or a list of them.
  void text(std::string_view lead, const nlohmann::json& value) {
    raw(lead);
    raw(value.empty() ? "[]"
                      : value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  }

  std::string take() { return std::move(out_); }

 private:
  std::string out_;
};

void add_age(Line& line, const std::optional<Age>& age, bool with_instant) {
  if (!age) return line.raw(R"(,"age":null)");
  line.number(R"(,"age":{"years":)", age->years, 1);
  line.integer(R"(,"low":)", age->low);
  line.integer(R"(,"high":)", age->high);
  if (with_instant) line.number(R"(,"instant":)", age->instant, 1);
  line.integer(R"(,"samples":)", age->samples);
  if (age->limit) {
    line.number(R"(,"p_under":)", age->limit->p_under, 3);
    line.word(R"(,"verdict":)", name_of(age->limit->verdict));
  }
  line.raw("}");
}

void add_face(Line& line, const Face& face, cv::Size frame) {
  const cv::Rect box = whole_pixels(face.box, frame);
  line.integer(R"({"track":)", face.track);
  line.integer(R"(,"box":[)", box.x);
  for (const int value : {box.y, box.width, box.height}) line.integer(",", value);
  line.number(R"(],"confidence":)", face.confidence, 3);
  line.text(R"(,"zones":)", face.zones);
  std::string_view lead = R"(,"landmarks":[[)";
  for (const cv::Point2f& point : face.landmarks) {
    line.number(lead, point.x, 1);
    line.number(",", point.y, 1);
    lead = "],[";
  }
  line.raw("]]");
  if (face.focus) {
    line.number(R"(,"focus":{"score":)", face.focus->score, 1);
    line.word(R"(,"group":)", name_of(face.focus->group));
    line.raw("}");
  }
  if (face.quality) line.number(R"(,"quality":)", *face.quality, 3);
  add_age(line, face.age, true);
  line.raw("}");
}

}  // namespace

std::string to_json(const FrameRecord& record) {
  Line line;
  line.text(R"({"source":)", record.source);
  line.integer(R"(,"frame":)", record.frame);
  line.time(R"(,"pts":)", record.pts);
  if (record.utc) line.word(R"(,"utc":)", utc_text(*record.utc));
  line.integer(R"(,"width":)", record.width);
  line.integer(R"(,"height":)", record.height);
  line.raw(R"(,"faces":[)");
  for (const Face& face : record.faces) {
    if (&face != record.faces.data()) line.raw(",");
    add_face(line, face, {record.width, record.height});
  }
  line.raw("]}");
  return line.take();
}

std::string to_json(const Event& event) {
  Line line;
  line.word(R"({"type":)", name_of(event.type));
  line.text(R"(,"source":)", event.source);
  line.integer(R"(,"track":)", event.track);
  line.time(R"(,"start":)", event.start);
  line.time(R"(,"end":)", event.end);
  if (event.reason) line.word(R"(,"reason":)", name_of(*event.reason));
  line.time(R"(,"pts":)", event.pts);
  if (event.utc) line.word(R"(,"utc":)", utc_text(*event.utc));
  line.number(R"(,"duration":)", event.duration, kTimeDecimals);
  line.text(R"(,"zones":)", event.zones);
  line.text(R"(,"entered":)", event.entered);
  add_age(line, event.age, false);
  line.raw("}");
  return line.take();
}

}  // namespace agelens
