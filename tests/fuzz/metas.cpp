// What other elements can put on a buffer: regions, crops, layouts, times and an edited GstAgeMeta.
// The input is a list of choices.

#include <fuzzer/FuzzedDataProvider.h>

#include <bit>
#include <map>

#include "elements/register.hpp"
#include "gst/harness.hpp"
#include "target.hpp"

namespace agelens::fuzz {
namespace {

using testing::Buffer;
using testing::Harness;
using Choices = FuzzedDataProvider;

constexpr int kSide = 32;

/// Mostly one that is near the frame.
int any_position(Choices& choices) {
  return choices.ConsumeBool() ? choices.ConsumeIntegral<int8_t>() : choices.ConsumeIntegral<int>();
}

double any_number(Choices& choices) {
  if (choices.ConsumeBool()) return any_position(choices) / 4.0;
  return std::bit_cast<double>(choices.ConsumeIntegral<uint64_t>());
}

/// Changes a value, or one within it.
void edit(GValue* value, Choices& choices);

void edit(GstStructure* structure, Choices& choices) {
  if (structure == nullptr || gst_structure_n_fields(structure) == 0) return;
  const char* name = gst_structure_nth_field_name(
      structure, choices.ConsumeIntegralInRange(0, gst_structure_n_fields(structure) - 1));
  if (choices.ConsumeIntegral<uint8_t>() > 240) return gst_structure_remove_field(structure, name);
  edit(const_cast<GValue*>(gst_structure_get_value(structure, name)), choices);
}

void edit_array(GValue* array, Choices& choices) {
  const guint size = gst_value_array_get_size(array);
  if (size == 0) return;
  const GValue* item =
      gst_value_array_get_value(array, choices.ConsumeIntegralInRange(0U, size - 1));
  const bool same_type = G_VALUE_TYPE(item) == G_VALUE_TYPE(gst_value_array_get_value(array, 0));
  if (same_type && choices.ConsumeIntegral<uint8_t>() > 200) {
    return gst_value_array_append_value(array, item);
  }
  edit(const_cast<GValue*>(item), choices);
}

void edit(GValue* value, Choices& choices) {
  if (choices.ConsumeIntegral<uint8_t>() > 240) {
    g_value_unset(value);
    g_value_init(value, choices.PickValueInArray<GType>({G_TYPE_INT, G_TYPE_DOUBLE, G_TYPE_STRING,
                                                         GST_TYPE_ARRAY, GST_TYPE_STRUCTURE}));
  } else if (GST_VALUE_HOLDS_STRUCTURE(value)) {
    edit(const_cast<GstStructure*>(gst_value_get_structure(value)), choices);
  } else if (GST_VALUE_HOLDS_ARRAY(value)) {
    edit_array(value, choices);
  } else if (G_VALUE_HOLDS_DOUBLE(value)) {
    g_value_set_double(value, any_number(choices));
  } else if (G_VALUE_HOLDS_INT(value)) {
    g_value_set_int(value, any_position(choices));
  } else if (G_VALUE_HOLDS_INT64(value)) {
    g_value_set_int64(value, choices.ConsumeIntegral<int64_t>());
  } else if (G_VALUE_HOLDS_UINT64(value)) {
    g_value_set_uint64(value, choices.ConsumeIntegral<uint64_t>());
  } else {
    g_value_set_string(value, choices.ConsumeRandomLengthString(12).c_str());
  }
}

void add_record(GstBuffer* buffer, Choices& choices) {
  FrameRecord record = testing::record_with({{4, 2, 20, 26}});
  record.width = record.height = kSide;
  record.pts = record.utc = 2;
  record.doubtful = {{1, 2, 3, 4}};
  Face& face = record.faces[0];
  face.zones = {"till"};
  face.focus = Focus{70};
  face.quality = 0.7F;
  face.age = Age{34, 27, 43, 35, 12, LimitCheck{}};
  write_record(buffer, record);
  GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer, kAgeMetaName);
  for (int edits = choices.ConsumeIntegralInRange(0, 4); edits > 0; --edits) {
    edit(gst_custom_meta_get_structure(meta), choices);
  }
}

void add_region(GstBuffer* buffer, Choices& choices) {
  auto* region = gst_buffer_add_video_region_of_interest_meta(buffer, "face", 0, 0, 0, 0);
  for (guint* field : {&region->x, &region->y, &region->w, &region->h})
    *field = any_position(choices);
  region->id = choices.ConsumeIntegralInRange(-1, 2);
}

void add_crop(GstBuffer* buffer, Choices& choices) {
  GstVideoCropMeta* crop = gst_buffer_add_video_crop_meta(buffer);
  for (guint* field : {&crop->x, &crop->y, &crop->width, &crop->height})
    *field = any_position(choices);
}

void add_layout(GstBuffer* buffer, const GstVideoInfo& info, Choices& choices) {
  GstVideoMeta* layout = gst_buffer_add_video_meta(buffer, GST_VIDEO_FRAME_FLAG_NONE,
                                                   info.finfo->format, kSide, kSide);
  const int plane = choices.ConsumeIntegralInRange(0, 2);
  if (choices.ConsumeBool()) layout->stride[plane] += any_position(choices) / 2;
  if (choices.ConsumeBool()) layout->offset[plane] += any_position(choices);
  if (choices.ConsumeBool()) layout->width += any_position(choices);
  if (choices.ConsumeBool()) layout->height += any_position(choices);
}

void add_times(GstBuffer* buffer, Choices& choices) {
  const Owned<GstCaps, gst_caps_unref> clock(gst_caps_new_empty_simple("timestamp/x-ntp"));
  gst_buffer_add_reference_timestamp_meta(
      buffer, clock.get(), choices.ConsumeIntegralInRange<uint64_t>(0, GST_CLOCK_TIME_NONE - 1), 0);
  GST_BUFFER_PTS(buffer) = choices.ConsumeIntegral<uint64_t>();
  GST_BUFFER_DURATION(buffer) = choices.ConsumeIntegral<uint64_t>();
  if (choices.ConsumeBool()) GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_GAP);
}

/// One for each kind of video, since negotiating would take most of the time.
Harness& chain_for(const testing::Video& video) {
  static auto& chains = *new std::map<std::string, Harness>;
  if (chains.empty()) {
    gst_init(nullptr, nullptr);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
    register_elements();
  }
  constexpr const char* kElements =
      "agefocus ! ageestimate min-quality=0 age-limit=18 ! agepublish frames-location=/dev/null "
      "events-location=/dev/null ! ageoverlay ! ageoverlay mask=under-limit";
  Harness& harness = chains.try_emplace(video.caps(), kElements, video).first->second;
  gst_element_set_bus(harness.raw()->element, nullptr);
  return harness;
}

/// As videoscale does it.
void scale_metas(GstBuffer* buffer, GstVideoInfo from) {
  GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer, kAgeMetaName);
  if (meta == nullptr) return;
  GstVideoInfo to = testing::Video{.size = {300, 20}}.info();
  GstVideoMetaTransform scale{&from, &to};
  const Buffer scaled(gst_buffer_new());
  meta->meta.info->transform_func(scaled.get(), &meta->meta, buffer,
                                  gst_video_meta_transform_scale_get_quark(), &scale);
  if (const auto record = read_record(scaled.get())) require_sound(*record);
}

void run_metas(std::string_view input) {
  Choices choices(reinterpret_cast<const uint8_t*>(input.data()), input.size());
  const testing::Video video{
      .format = choices.PickValueInArray({"I420", "NV12", "YUY2", "P010_10LE", "RGB"}),
      .size = {kSide, kSide},
      .more = choices.PickValueInArray({"", ",pixel-aspect-ratio=3/1"})};
  Harness& harness = chain_for(video);
  const GstVideoInfo info = video.info();
  harness.flush();
  harness.set_time(0);
  for (int frame = 0; frame < 3 && choices.remaining_bytes() > 0; ++frame) {
    Buffer buffer =
        harness.stamped(Buffer(gst_buffer_new_allocate(nullptr, 2 * info.size, nullptr)));
    gst_buffer_memset(buffer.get(), 0, 90, 2 * info.size);
    const auto parts = choices.ConsumeIntegral<uint8_t>();
    if ((parts & 1) != 0) add_record(buffer.get(), choices);
    for (int regions = parts >> 1 & 3; regions > 0; --regions) add_region(buffer.get(), choices);
    if ((parts & 8) != 0) add_crop(buffer.get(), choices);
    if ((parts & 16) != 0) add_layout(buffer.get(), info, choices);
    if ((parts & 32) != 0) add_times(buffer.get(), choices);
    scale_metas(buffer.get(), info);
    const Buffer out = harness.push(std::move(buffer));
    require(out || (parts & 16) != 0, "only a false layout is an error");
    if (const auto record = out ? read_record(out.get()) : std::nullopt) require_sound(*record);
  }
  while (GstEvent* event = gst_harness_try_pull_event(harness.raw())) gst_event_unref(event);
}

Seeds meta_seeds() {
  Seeds seeds;
  cv::RNG random(1);
  for (int i = 0; i < 16; ++i) {
    for (char& byte : seeds.emplace_back(96, '\0')) byte = static_cast<char>(random.next());
  }
  return seeds;
}

}  // namespace

const Target kMetas{run_metas, meta_seeds};

}  // namespace agelens::fuzz
