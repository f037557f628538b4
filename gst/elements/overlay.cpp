// ageoverlay draws each face's box, track id, age and interval, or else masks faces. It is the only
// element that writes pixels.
//
//   gst-launch-1.0 filesrc location=clip.mp4 ! decodebin ! agefacedetect ! ageoverlay mask=all !
//       videoconvert ! autovideosink

#include "draw/labeller.hpp"
#include "draw/masks.hpp"
#include "elements/analyser.hpp"
#include "elements/composition.hpp"
#include "elements/mask_query.hpp"
#include "elements/types.hpp"

namespace agelens {
namespace {

Masking masking_of(const PropertyValues& settings) {
  return static_cast<Masking>(settings.choice("mask"));
}

void burn(Frame& frame, const std::vector<Decal>& decals) {
  if (decals.empty()) return;  // Mapping for writing would copy shared pixels.
  const Canvas canvas = frame.canvas();
  for (const Decal& decal : decals) paint(canvas, decal);
}

class Overlay : public Stage {
 public:
  Overlay(GstElement* element, const PropertyValues& /*settings*/) : Stage(element) {}

  void configure(const PropertyValues& settings) override { masking_ = masking_of(settings); }

  void allocated(GstQuery* query) override {
    sink_draws_ =
        gst_query_find_allocation_meta(query, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, nullptr);
  }

  void process(Frame& frame, const Moment& /*moment*/) override {
    const std::optional<FrameRecord> record = record_on(frame);
    if (masking_ != Masking::kNone) return record ? mask(frame, *record) : blank_out(frame);
    if (!record || record->faces.empty()) return;
    const std::vector<Decal> decals = labeller_.decals(*record);
    sink_draws_ ? attach_composition(frame, decals) : burn(frame, decals);
  }

  [[nodiscard]] Counts counts() const override { return {masks_, blanked_}; }

 private:
  void mask(Frame& frame, const FrameRecord& record) {
    const std::vector<Decal> masks = masks_of(record, masking_);
    masks_ += masks.size();
    // Nobody has looked for faces outside a crop.
    if (gst_buffer_get_video_crop_meta(frame.buffer()) != nullptr) {
      burn(frame, blank_around(frame.size()));
    }
    burn(frame, masks);
  }

  void blank_out(Frame& frame) {
    burn(frame, {blank()});
    if (blanked_++ > 0) return;
    post_warning(element(),
                 "blanking frames that have not been searched for faces: put agefacedetect before "
                 "ageoverlay, and after anything that crops or turns the picture");
  }

  PossibleMasker announced_;
  Masking masking_ = Masking::kNone;
  bool sink_draws_ = false;
  Labeller labeller_;
  uint64_t masks_ = 0;
  uint64_t blanked_ = 0;
};

GType mask_type() {
  static const std::array<GEnumValue, 4> values{
      {{static_cast<int>(Masking::kNone), "Draw boxes and ages", "none"},
       {static_cast<int>(Masking::kAll), "Mask every face", "all"},
       {static_cast<int>(Masking::kUnderLimit),
        "Mask every face that is not confidently over ageestimate's age-limit", "under-limit"}}};
  constexpr const char* kName = "GstAgeOverlayMask";
  const GType known = g_type_from_name(kName);
  return known != G_TYPE_INVALID ? known : g_enum_register_static(kName, values.data());
}

bool answer(GstQuery* query, const PropertyValues& settings) {
  return masking_of(settings) != Masking::kNone && confirm_masking(query);
}

}  // namespace

ElementType overlay_type() {
  return {.name = "ageoverlay",
          .type_name = "GstAgeOverlay",
          .title = "Age overlay and face mask",
          .classification = "Filter/Effect/Video",
          .description = "Draws each face's box, track id, age and interval, or masks faces",
          .properties = {{g_param_spec_enum(
              "mask", "Mask",
              "Which faces to cover with an opaque, padded box. Masking makes agefacedetect search "
              "every frame, and blanks any frame that has no GstAgeMeta",
              mask_type(), static_cast<int>(Masking::kNone), kLive)}},
          .counters = {"masks", "blanked"},
          .stats_description = "Totals since the start: frames; masks painted; frames blanked",
          .make = make_stage<Overlay>,
          .answer = answer};
}

}  // namespace agelens
