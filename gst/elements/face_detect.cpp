// agefacedetect starts each buffer's record: `source`, `frame`, `pts`, `utc` and the size, and for
// each face `track`, `box`, `confidence`, `landmarks` and `zones`.
//
//   gst-launch-1.0 filesrc location=clip.mp4 ! decodebin ! agefacedetect ! ageoverlay !
//       videoconvert ! autovideosink

#include "detect/still_detector.hpp"
#include "elements/analyser.hpp"
#include "elements/mask_query.hpp"
#include "elements/types.hpp"
#include "image/square_pixels.hpp"
#include "zones/zoner.hpp"

namespace agelens {
namespace {

/// Near the limit of faces, some may have been passed over, so any place may hold one.
void doubt_a_throng(FrameRecord& record) {
  if (record.faces.size() + record.doubtful.size() < kMaxFaces * 9 / 10) return;
  record.doubtful = {cv::Rect2f(0, 0, record.width, record.height)};
}

class FaceDetect : public Analyser {
 public:
  FaceDetect(GstElement* element, const PropertyValues& settings)
      : Analyser(element, settings), follower_(settings.text("model")) {}

  void configure(const PropertyValues& settings) override {
    settings_.threshold = settings.number("threshold");
    settings_.min_size = static_cast<float>(settings.whole("min-size"));
    settings_.interval = settings.whole("inference-interval");
    zones_ = parse_zones(settings.text("zones"));
  }

  void prepare(const GstVideoInfo& video) override {
    const cv::Size frame(video.width, video.height);
    const cv::Size square = square_size(frame, static_cast<double>(video.par_n) / video.par_d);
    follower_.prepare(square, settings_for(frame, square, is_masked_downstream(element())));
  }

  void process(Frame& frame, const Moment& moment) override {
    if (moment.jumped) interrupt(EndReason::kRestart);
    FrameRecord record = begin_record(frame, moment);
    const bool masked = is_masked_downstream(element());
    if (const FrameRecord* before = repeated(frame, moment); before != nullptr && !masked) {
      record.faces = before->faces;
      record.live = before->live;
      record.doubtful = before->doubtful;
      return attach(frame, record);
    }
    in_square_pixels(frame, record, [&](const Luma& luma) {
      follower_.follow(luma, settings_for(frame.size(), luma.size(), masked), record);
    });
    zoner_.place(zones_, record);
    doubt_a_throng(record);
    attach(frame, record);
    remember(std::move(record), moment);
  }

  void interrupt(EndReason /*reason*/) override {
    forget();
    follower_.reset();
  }

  [[nodiscard]] Counts counts() const override {
    const FollowCounts counts = follower_.counts();
    return {counts.tracks, static_cast<uint64_t>(std::llround(counts.searched)), counts.looks,
            counts.deferred};
  }

 private:
  /// `square` is the frame's size in square pixels, in which the follower works.
  [[nodiscard]] FollowSettings settings_for(cv::Size frame, cv::Size square, bool masked) const {
    FollowSettings settings = settings_;
    settings.min_size *= static_cast<float>(square.height) / frame.height;
    if (!masked) return settings;
    settings.interval = 1;
    // A face that is too small to age can still be recognised, so above 1080p the default size
    // stops growing with the frame.
    if (settings.min_size == 0 && square.height > 1080) settings.min_size = 40;
    return settings;
  }

  Follower follower_;
  FollowSettings settings_;
  std::vector<Zone> zones_;
  Zoner zoner_;
};

std::vector<Property> properties() {
  return {
      model_property("The detector: 'default', 'haar' or the path of a .finder.agm file"),
      {g_param_spec_double("threshold", "Threshold", "The confidence that starts a track", 0, 1,
                           FollowSettings().threshold, kLive)},
      {g_param_spec_uint(
          "min-size", "Smallest face",
          "The height in pixels of the smallest face to look for. Smaller faces "
          "cost more time. 0 is 1/27 of the frame's height, and at most 40 when masking",
          0, kMaxSide, 0, kLive)},
      {g_param_spec_uint("inference-interval", "Search interval",
                         "Frames between searches for new faces; known faces have a box in every "
                         "frame. 1 is every frame, as masking downstream also makes it. 0 searches "
                         "where the picture changes, a few times a second",
                         0, G_MAXINT, 0, kLive)},
      {g_param_spec_string(
           "zones", "Zones",
           "Named polygons in fractions of the frame, such as 'till=0.1,0.2 0.5,0.2 "
           "0.5,0.9; !poster=0.8,0 1,0 1,0.3'. A face is in those that hold its "
           "centre. Faces in one marked '!' are not reported",
           nullptr, kLive),
       [](const std::string& text) { parse_zones(text); }},
      source_property()};
}

}  // namespace

ElementType face_detect_type() {
  return {
      .name = "agefacedetect",
      .type_name = "GstAgeFaceDetect",
      .title = "Face detector and tracker",
      .classification = "Filter/Analyzer/Video",
      .description =
          "Finds and follows faces, and attaches their boxes, landmarks, track ids "
          "and zones as GstAgeMeta and region metas",
      .properties = properties(),
      .counters = {"tracks", "searched", "looks", "deferred"},
      .stats_description =
          "Totals since the start: frames; tracks; the area searched, in whole frames; looks at "
          "single faces; looks deferred to bound a frame's cost",
      .make = make_stage<FaceDetect>,
      .answer = [](GstQuery* query, const PropertyValues&) { return confirm_searching(query); }};
}

}  // namespace agelens
