// agefocus gives each face `focus` (a score from 0 to 100, and its blur group) and `quality` (from
// 0 to 1: how much an age read from this frame is worth).
//
//   gst-launch-1.0 -q filesrc location=clip.mp4 ! decodebin ! agefacedetect ! agefocus !
//       agepublish frames-location=- ! fakesink

#include "elements/analyser.hpp"
#include "elements/types.hpp"
#include "focus/assessor.hpp"

namespace agelens {
namespace {

class FocusStage : public Annotator {
 public:
  FocusStage(GstElement* element, const PropertyValues& settings)
      : Annotator(element, settings, Part::kFocus), assessor_(settings.text("model")) {}

  void interrupt(EndReason reason) override {
    Annotator::interrupt(reason);
    assessor_.reset();
  }

  [[nodiscard]] Counts counts() const override { return {faces_}; }

 private:
  void annotate(const Luma& luma, FrameRecord& record) override {
    assessor_.assess(luma, record);
    faces_ += record.faces.size();
  }

  Assessor assessor_;
  uint64_t faces_ = 0;
};

}  // namespace

ElementType focus_type() {
  return {
      .name = "agefocus",
      .type_name = "GstAgeFocus",
      .title = "Face focus meter",
      .classification = "Filter/Analyzer/Video",
      .description =
          "Gives each face a focus score, a blur group and an overall quality. "
          "Follows agefacedetect, or any detector that attaches 'face' regions",
      .properties = {model_property("The focus model: 'default' or the path of a .focus.agm file"),
                     source_property()},
      .counters = {"faces"},
      .stats_description = "Totals since the start: frames; faces assessed",
      .make = make_stage<FocusStage>};
}

}  // namespace agelens
