#include "meta/record_structure.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "base/error.hpp"
#include "image/luma.hpp"
#include "meta/fields.hpp"
#include "record/geometry.hpp"
#include "record/names.hpp"

namespace agelens {
namespace {

constexpr size_t kMostFaces = 4096;

// A face's box stands twice on a buffer, in `box` and in its region meta, and either may be edited.
// The field `written` packs what both were, which tells the edited one from the stale one.
using PackedBox = std::array<uint16_t, 4>;

uint64_t pack(const cv::Rect_<uint16_t>& box) {
  return std::bit_cast<uint64_t>(PackedBox{box.x, box.y, box.width, box.height});
}

cv::Rect2f unpack(uint64_t packed) {
  const auto box = std::bit_cast<PackedBox>(packed);
  return cv::Rect(box[0], box[1], box[2], box[3]);
}

void append(std::vector<float>& numbers, const cv::Rect2f& box) {
  numbers.insert(numbers.end(), {box.x, box.y, box.width, box.height});
}

std::vector<cv::Rect2f> boxes_of(const std::vector<float>& numbers) {
  if (numbers.size() % 4 != 0) throw Error("a box has four numbers");
  std::vector<cv::Rect2f> boxes;
  for (size_t i = 0; i < numbers.size(); i += 4) {
    boxes.emplace_back(numbers[i], numbers[i + 1], numbers[i + 2], numbers[i + 3]);
  }
  return boxes;
}

void add_part(FieldWriter fields, const Face& face, Part part) {
  if (part == Part::kAge) {
    face.age ? fields.set("age"_key, *face.age, true) : fields.remove("age"_key);
  } else if (face.focus) {
    OwnedStructure focus = new_structure("focus"_key);
    FieldWriter(focus.get()).set("score"_key, face.focus->score);
    FieldWriter(focus.get()).set("group"_key, name_of(face.focus->group));
    fields.set("focus"_key, std::move(focus));
  }
  if (face.quality) fields.set("quality"_key, *face.quality);
}

OwnedStructure face_structure(const Face& face, const cv::Rect& written) {
  OwnedStructure structure = new_structure("face"_key);
  FieldWriter fields(structure.get());
  fields.set("track"_key, face.track);
  fields.set("box"_key, std::array{face.box.x, face.box.y, face.box.width, face.box.height});
  fields.set("confidence"_key, face.confidence);
  fields.set("zones"_key, face.zones);
  fields.set("landmarks"_key, std::bit_cast<std::array<float, 10>>(face.landmarks));
  add_part(fields, face, Part::kFocus);
  if (face.age) add_part(fields, face, Part::kAge);
  fields.set("written"_key, pack(written));
  return structure;
}

/// Applies an edit of the face's region, or of its `box` field.
void apply_edits(Face& face, const cv::Rect2f& written, const Region* region, cv::Size frame) {
  const bool region_edited = region != nullptr && differs(box_of(*region), written, 0);
  if (!region_edited && !differs(face.box, written, 2)) return;
  const cv::Rect2f edited = region_edited ? box_of(*region) : face.box;
  face.box = written;
  move_box(face, whole_pixels(edited, frame));
}

Face face_of(const FieldReader& fields, const FaceRegions& regions, cv::Size frame) {
  Face face;
  face.track = fields.id("track"_key);
  std::array<float, 4> box{};
  fields.read_coordinates("box"_key, box);
  face.box = {box[0], box[1], box[2], box[3]};
  if (face.box.empty()) throw Error("a face's box is empty");
  std::array<float, 10> points{};
  fields.read_coordinates("landmarks"_key, points);
  face.landmarks = std::bit_cast<Landmarks>(points);
  face.confidence = fields.up_to("confidence"_key, 1);
  face.zones = fields.texts("zones"_key);
  if (fields.has("focus"_key)) {
    const FieldReader focus = fields.child("focus"_key);
    face.focus = Focus{focus.up_to("score"_key, 100), named<BlurGroup>(focus.text("group"_key))};
  }
  if (fields.has("quality"_key)) face.quality = fields.up_to("quality"_key, 1);
  face.age = fields.optional_age("age"_key);
  const cv::Rect2f written = fields.has("written"_key) ? unpack(fields.id("written"_key))
                                                       : cv::Rect2f(whole_pixels(face.box, frame));
  apply_edits(face, written, regions.find(face.track, written), frame);
  return face;
}

}  // namespace

FrameRecord record_from(const GstStructure* structure, const FaceRegions& regions) {
  const FieldReader fields(structure);
  FrameRecord record{.source = fields.text("source"_key),
                     .frame = fields.count("frame"_key),
                     .pts = fields.optional_number("pts"_key),
                     .utc = fields.optional_number("utc"_key),
                     .width = fields.integer("width"_key),
                     .height = fields.integer("height"_key),
                     .clock = fields.number("clock"_key),
                     .live = fields.ids("live"_key),
                     .doubtful = boxes_of(fields.coordinates("doubtful"_key))};
  if (std::min(record.width, record.height) < 1 ||
      std::max(record.width, record.height) > kMaxSide) {
    throw Error("the frame's size is out of range");
  }
  const std::vector<FieldReader> faces = fields.children("faces"_key);
  if (faces.size() > kMostFaces) throw Error("too many faces");
  record.faces.reserve(faces.size());
  for (const FieldReader& face : faces) {
    record.faces.push_back(face_of(face, regions, {record.width, record.height}));
  }
  return record;
}

void fill(GstStructure* structure, const FrameRecord& record,
          const std::vector<cv::Rect>& written) {
  FieldWriter fields(structure);
  fields.set("source"_key, record.source);
  fields.set("frame"_key, record.frame);
  fields.set("pts"_key, record.pts);
  fields.set("utc"_key, record.utc);
  fields.set("width"_key, record.width);
  fields.set("height"_key, record.height);
  std::vector<OwnedStructure> faces;
  faces.reserve(record.faces.size());
  for (const Face& face : record.faces)
    faces.push_back(face_structure(face, written[faces.size()]));
  fields.set("faces"_key, std::move(faces));
  fields.set("clock"_key, record.clock);
  fields.set("live"_key, record.live);
  std::vector<float> doubtful;
  for (const cv::Rect2f& box : record.doubtful) append(doubtful, box);
  fields.set("doubtful"_key, doubtful);
}

bool amend(GstStructure* structure, const FrameRecord& record, Part part) {
  const std::vector<FieldReader> stored = FieldReader(structure).children("faces"_key);
  const auto unedited = [&](const FieldReader& fields, const Face& face) {
    return fields.has("written"_key) &&
           fields.id("written"_key) == pack(whole_pixels(face.box, {record.width, record.height}));
  };
  if (!std::ranges::equal(stored, record.faces, unedited)) return false;
  for (size_t i = 0; i < stored.size(); ++i) add_part(stored[i].writer(), record.faces[i], part);
  return true;
}

std::vector<TrackId> tracks_in(const GstStructure* structure) {
  std::vector<TrackId> tracks;
  for (const FieldReader& face : FieldReader(structure).children("faces"_key)) {
    tracks.push_back(face.id("track"_key));
  }
  return tracks;
}

}  // namespace agelens
