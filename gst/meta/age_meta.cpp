#include "meta/age_meta.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <mutex>
#include <set>

#include "base/error.hpp"
#include "image/luma.hpp"
#include "meta/fields.hpp"
#include "meta/regions.hpp"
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

/// By more than `slack` pixels.
bool differs(const cv::Rect2f& a, const cv::Rect2f& b, float slack) {
  return std::max({std::abs(a.x - b.x), std::abs(a.y - b.y), std::abs(a.width - b.width),
                   std::abs(a.height - b.height)}) > slack;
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
  const std::vector<cv::Rect2f> box = boxes_of(fields.coordinates("box"_key));
  const std::vector<float> points = fields.coordinates("landmarks"_key);
  if (box.size() != 1 || box[0].empty() || points.size() != 2 * face.landmarks.size()) {
    throw Error("a face has one box and five landmarks");
  }
  face.box = box[0];
  for (size_t i = 0; i < face.landmarks.size(); ++i) {
    face.landmarks[i] = {points[2 * i], points[2 * i + 1]};
  }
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

FrameRecord record_of(GstCustomMeta* meta, const FaceRegions& regions) {
  const FieldReader fields(gst_custom_meta_get_structure(meta));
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
  for (const FieldReader& face : faces) {
    record.faces.push_back(face_of(face, regions, {record.width, record.height}));
  }
  return record;
}

/// `written` has the box of each face's region.
void fill(GstCustomMeta* meta, const FrameRecord& record, const std::vector<cv::Rect>& written) {
  FieldWriter fields(gst_custom_meta_get_structure(meta));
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

GstCustomMeta* meta_for_writing(GstBuffer* buffer) {
  GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer, kAgeMetaName);
  return meta != nullptr ? meta : gst_buffer_add_custom_meta(buffer, kAgeMetaName);
}

/// When the picture's shape changes, `videoscale` either stretches it or adds borders, and does not
/// say which. The record assumes the first; this lets masks cover the second too.
void doubt_borders(FrameRecord& record, const GstVideoInfo& from, const GstVideoInfo& to) {
  const auto shape = [](const GstVideoInfo& info) {
    return static_cast<float>(info.width) * info.par_n / info.par_d / info.height;
  };
  const float ratio = shape(from) / shape(to);
  if (!(std::abs(ratio - 1) > 0.02F)) return;
  const cv::Size2f share(std::min(ratio, 1.0F), std::min(1 / ratio, 1.0F));
  std::vector<cv::Rect2f> boxes = record.doubtful;
  for (const Face& face : record.faces) boxes.push_back(face.box);
  for (const cv::Rect2f& box : boxes) {
    record.doubtful.emplace_back(box.x * share.width + to.width * (1 - share.width) / 2,
                                 box.y * share.height + to.height * (1 - share.height) / 2,
                                 box.width * share.width, box.height * share.height);
  }
}

void scale_meta(GstBuffer* to, GstCustomMeta* meta, GstBuffer* from,
                const GstVideoMetaTransform& scale) {
  const GstVideoInfo& in = *scale.in_info;
  const GstVideoInfo& out = *scale.out_info;
  const FaceRegions regions(from);
  FrameRecord record = record_of(meta, regions);
  if (record.width != in.width || record.height != in.height) throw Error("a stale record");
  // The regions scale themselves, with this arithmetic.
  std::vector<cv::Rect> written;
  for (const Face& face : record.faces) {
    const Region* region = regions.find(face.track, face.box);
    const cv::Rect_<int64_t> box = region != nullptr && !differs(box_of(*region), face.box, 2)
                                       ? cv::Rect(box_of(*region))
                                       : whole_pixels(face.box, {in.width, in.height});
    written.emplace_back(box.x * out.width / in.width, box.y * out.height / in.height,
                         box.width * out.width / in.width, box.height * out.height / in.height);
  }
  rescale(record, {out.width, out.height});
  doubt_borders(record, in, out);
  fill(meta_for_writing(to), record, written);
}

void copy_meta(GstBuffer* to, GstCustomMeta* meta) {
  const GstStructure* original = gst_custom_meta_get_structure(meta);
  GstStructure* copy = gst_custom_meta_get_structure(meta_for_writing(to));
  if (copy == original) return;
  gst_structure_remove_all_fields(copy);
  for (int i = 0; i < gst_structure_n_fields(original); ++i) {
    const char* name = gst_structure_nth_field_name(original, i);
    gst_structure_set_value(copy, name, gst_structure_get_value(original, name));
  }
}

gboolean transform_meta(GstBuffer* to, GstCustomMeta* meta, GstBuffer* from, GQuark type,
                        gpointer data, gpointer /*user_data*/) try {
  if (GST_META_TRANSFORM_IS_COPY(type)) {
    copy_meta(to, meta);
  } else if (GST_VIDEO_META_TRANSFORM_IS_SCALE(type)) {
    scale_meta(to, meta, from, *static_cast<GstVideoMetaTransform*>(data));
  } else {
    return FALSE;
  }
  return TRUE;
} catch (const std::exception&) {
  return FALSE;
}

/// Removes the regions of the meta's faces that `record` no longer has.
void remove_stale_regions(GstBuffer* buffer, GstCustomMeta* meta, const FrameRecord& record) try {
  const std::vector<FieldReader> old =
      FieldReader(gst_custom_meta_get_structure(meta)).children("faces"_key);
  std::set<int> stale;
  for (const FieldReader& face : old) stale.insert(region_id(face.id("track"_key)));
  for (const Face& face : record.faces) stale.erase(region_id(face.track));
  if (stale.empty()) return;
  const FaceRegions regions(buffer);
  for (Region* region : regions.all()) {
    if (stale.contains(region->id)) gst_buffer_remove_meta(buffer, &region->meta);
  }
} catch (const Error&) {  // A malformed meta names no regions.
}

}  // namespace

void register_age_meta() {
  static std::once_flag once;
  std::call_once(once, [] {
    // The plugin and a program may each hold this code.
    if (gst_meta_get_info(kAgeMetaName) != nullptr) return;
    std::array<const char*, 4> tags{GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
                                    GST_META_TAG_VIDEO_ORIENTATION_STR, nullptr};
    gst_meta_register_custom(kAgeMetaName, tags.data(), transform_meta, nullptr, nullptr);
  });
}

std::optional<FrameRecord> read_record(GstBuffer* buffer) try {
  register_age_meta();
  GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer, kAgeMetaName);
  if (meta == nullptr) return std::nullopt;
  return record_of(meta, FaceRegions(buffer));
} catch (const Error&) {
  return std::nullopt;
}

void write_record(GstBuffer* buffer, const FrameRecord& record) {
  register_age_meta();
  GstCustomMeta* old = gst_buffer_get_custom_meta(buffer, kAgeMetaName);
  if (old != nullptr) remove_stale_regions(buffer, old, record);
  const FaceRegions regions(buffer);
  std::vector<cv::Rect> written;
  for (const Face& face : record.faces) {
    const cv::Rect box =
        written.emplace_back(whole_pixels(face.box, {record.width, record.height}));
    Region* region = regions.find(face.track, box);
    // Before our first meta, a region elsewhere with this id is another detector's.
    if (old == nullptr && region != nullptr && overlap(box_of(*region), box) == 0) region = nullptr;
    place_region(buffer, region, face.track, box);
  }
  fill(meta_for_writing(buffer), record, written);
}

void amend_record(GstBuffer* buffer, const FrameRecord& record, Part part) {
  GstStructure* structure = gst_custom_meta_get_structure(meta_for_writing(buffer));
  const std::vector<FieldReader> stored = FieldReader(structure).children("faces"_key);
  const auto unedited = [&](const FieldReader& fields, const Face& face) {
    return fields.has("written"_key) &&
           fields.id("written"_key) == pack(whole_pixels(face.box, {record.width, record.height}));
  };
  if (!std::ranges::equal(stored, record.faces, unedited)) return write_record(buffer, record);
  for (size_t i = 0; i < stored.size(); ++i) add_part(stored[i].writer(), record.faces[i], part);
}

}  // namespace agelens
