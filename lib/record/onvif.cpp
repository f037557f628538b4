#include "record/onvif.hpp"

#include <fmt/format.h>

#include <pugixml.hpp>
#include <sstream>

#include "record/geometry.hpp"
#include "record/names.hpp"

namespace agelens {
namespace {

/// pugixml would format a number in the host's locale.
void set_number(pugi::xml_node node, const char* name, double value) {
  node.append_attribute(name) = fmt::format("{:.5f}", value).c_str();
}

/// XML has no way to write most control characters, or U+FFFE and U+FFFF.
std::string xml_characters(std::string text) {
  for (char& byte : text) {
    if (static_cast<unsigned char>(byte) < ' ') byte = ' ';
  }
  for (const std::string_view illegal : {"\uFFFE", "\uFFFF"}) {
    for (size_t at = 0; (at = text.find(illegal, at)) != std::string::npos;) {
      text.replace(at, illegal.size(), "\uFFFD");
    }
  }
  return text;
}

/// ONVIF's coordinates run from -1 to 1, with y upwards.
void add_shape(pugi::xml_node shape, const cv::Rect& box, cv::Size frame) {
  const double left = 2.0 * box.x / frame.width - 1;
  const double right = 2.0 * box.br().x / frame.width - 1;
  const double top = 1 - 2.0 * box.y / frame.height;
  const double bottom = 1 - 2.0 * box.br().y / frame.height;
  const pugi::xml_node bounds = shape.append_child("tt:BoundingBox");
  set_number(bounds, "left", left);
  set_number(bounds, "top", top);
  set_number(bounds, "right", right);
  set_number(bounds, "bottom", bottom);
  const pugi::xml_node centre = shape.append_child("tt:CenterOfGravity");
  set_number(centre, "x", (left + right) / 2);
  set_number(centre, "y", (top + bottom) / 2);
}

void add_object(pugi::xml_node object, const Face& face, cv::Size frame) {
  object.append_attribute("ObjectId") = face.track;
  pugi::xml_node appearance = object.append_child("tt:Appearance");
  add_shape(appearance.append_child("tt:Shape"), whole_pixels(face.box, frame), frame);
  const pugi::xml_node type = appearance.append_child("tt:Class").append_child("tt:Type");
  set_number(type, "Likelihood", face.confidence);
  type.text() = "HumanFace";
  if (!face.age) return;
  pugi::xml_node age = appearance.append_child("tt:HumanFace").append_child("fc:Age");
  age.append_child("tt:Min").text() = face.age->low;
  age.append_child("tt:Max").text() = face.age->high;
}

}  // namespace

std::string to_onvif(const FrameRecord& record, std::span<const TrackId> ended, double host_utc) {
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("tt:MetadataStream");
  root.append_attribute("xmlns:tt") = "http://www.onvif.org/ver10/schema";
  root.append_attribute("xmlns:fc") = "http://www.onvif.org/ver20/analytics/humanface";
  if (!record.utc) root.append_child(pugi::node_comment).set_value("UtcTime is the host's clock");
  pugi::xml_node frame = root.append_child("tt:VideoAnalytics").append_child("tt:Frame");
  frame.append_attribute("UtcTime") = utc_text(record.utc.value_or(host_utc)).c_str();
  frame.append_attribute("Source") = xml_characters(record.source).c_str();
  for (const Face& face : record.faces) {
    add_object(frame.append_child("tt:Object"), face, {record.width, record.height});
  }
  if (!ended.empty()) {
    pugi::xml_node tree = frame.append_child("tt:ObjectTree");
    for (const TrackId track : ended) {
      tree.append_child("tt:Delete").append_attribute("ObjectId") = track;
    }
  }
  std::ostringstream text;
  document.save(text, "", pugi::format_raw);
  text << '\n';
  return text.str();
}

}  // namespace agelens
