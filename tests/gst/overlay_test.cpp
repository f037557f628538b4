#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

#include "detect/still_detector.hpp"
#include "draw/labeller.hpp"
#include "harness.hpp"
#include "scenes.hpp"
#include "support/expect.hpp"

namespace agelens::testing {
namespace {

cv::Mat grey_of(const Buffer& buffer, const Video& video = {}) {
  cv::Mat grey;
  cv::cvtColor(picture_of(buffer.get(), video), grey, cv::COLOR_BGR2GRAY);
  return grey;
}

double spread(const cv::Mat& picture, const cv::Rect2f& box) {
  double least = 0;
  double most = 0;
  cv::minMaxLoc(picture(cv::Rect(box)), &least, &most);
  return most - least;
}

bool is_covered(const cv::Mat& picture, const cv::Rect2f& box) {
  return spread(picture, box) <= 2 && std::abs(cv::mean(picture(cv::Rect(box)))[0] - 96) <= 2;
}

Buffer overlaid(Harness& harness, const cv::Mat& picture, const FrameRecord& record) {
  Buffer buffer = harness.frame(picture);
  write_record(buffer.get(), record);
  return harness.push(std::move(buffer));
}

FrameRecord with_verdicts(const std::vector<cv::Rect2f>& boxes,
                          const std::vector<Verdict>& verdicts) {
  FrameRecord record = record_with(boxes);
  for (size_t i = 0; i < verdicts.size(); ++i) {
    record.faces[i].age = Age{34.4F, 27, 43, 34, 5, LimitCheck{0.5F, verdicts[i]}};
  }
  return record;
}

TEST(Labels, SayTheTrackAgeIntervalAndVerdict) {
  const FrameRecord record = with_verdicts({scene_box(), scene_box()}, {Verdict::kOver});
  EXPECT_EQ(label_of(record.faces[0]), "#1  34 (27-43) over");
  EXPECT_EQ(label_of(record.faces[1]), "#2");
}

TEST(Labels, StayInTheFrameAndApartAndGrowWithIt) {
  for (const cv::Size size : {cv::Size(320, 240), {1920, 1080}, {2160, 3840}}) {
    const cv::Point2f corner(size.width - 40, size.height - 40);
    FrameRecord record = with_verdicts(
        {{0, 0, 40, 40}, {corner, cv::Size2f(40, 40)}, {100, 150, 30, 30}, {135, 150, 30, 30}},
        std::vector(4, Verdict::kUnsure));
    record.width = size.width;
    record.height = size.height;
    std::vector<cv::Rect> labels;
    for (const Decal& decal : Labeller().decals(record)) {
      if (decal.opacity.empty()) continue;
      EXPECT_EQ(decal.area & cv::Rect({}, size), decal.area);
      EXPECT_GE(decal.area.height, std::max(18, std::min(size.width, size.height) / 30));
      for (const cv::Rect& other : labels) EXPECT_TRUE((decal.area & other).empty()) << size;
      labels.push_back(decal.area);
    }
    EXPECT_EQ(labels.size(), 4U);
  }
}

TEST(Overlay, DrawsTheSameInEveryFormatAndLeavesTheFaceAlone) {
  const FrameRecord record = with_verdicts({scene_box()}, {Verdict::kUnder});
  const auto drawn = [&](const Video& video) {
    Harness harness("ageoverlay", video);
    return picture_of(overlaid(harness, scene(), record).get(), video);
  };
  const cv::Mat expected = drawn({.format = "BGR"});
  const cv::Mat plain = picture_of(buffer_of(scene(), {}).get(), {});
  const cv::Rect label(130, 62, 140, 18);
  EXPECT_EQ(expected.at<cv::Vec3b>(120, 129), cv::Vec3b(140, 150, 255));
  EXPECT_GT(spread(expected.reshape(1), {130 * 3, 62, 140 * 3, 18}), 220);
  EXPECT_EQ(cv::norm(expected(cv::Rect(scene_box())), plain(cv::Rect(scene_box()))), 0);
  for (const char* format : kFormats) {
    const cv::Mat picture = drawn({.format = format});
    const cv::Scalar error = cv::mean(picture(label)) - cv::mean(expected(label));
    const bool grey = std::string_view(format).starts_with("GRAY");
    EXPECT_LT(grey ? std::abs(error.dot({0.114, 0.587, 0.299})) : cv::norm(error), 16) << format;
    cv::Mat difference;
    cv::absdiff(picture, expected, difference);
    EXPECT_LT(cv::mean(difference(label))[1], 30) << format;
  }
}

TEST(Overlay, CopiesSharedPixelsOnlyToDrawOnThem) {
  Harness harness("ageoverlay");
  for (const bool with_face : {false, true}) {
    const Buffer original = harness.frame(scene());
    write_record(original.get(), with_face ? record_with({scene_box()}) : record_with({}));
    const Buffer out = harness.push(Buffer(gst_buffer_ref(original.get())));
    EXPECT_EQ(gst_buffer_peek_memory(out.get(), 0) != gst_buffer_peek_memory(original.get(), 0),
              with_face);
    EXPECT_EQ(cv::norm(grey_of(original), scene()), 0);
  }
}

TEST(Overlay, LeavesDrawingButNeverMaskingToASinkThatOffers) {
  const Video video{.format = "BGRx"};
  const FrameRecord record = with_verdicts({scene_box()}, {Verdict::kOver});
  Harness harness("ageoverlay name=overlay", video);
  const cv::Mat burnt = grey_of(overlaid(harness, scene(), record), video);
  gst_harness_add_propose_allocation_meta(harness.raw(),
                                          GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, nullptr);
  gst_query_unref(harness.query_allocation());

  const Buffer out = overlaid(harness, scene(), record);
  EXPECT_EQ(cv::norm(grey_of(out, video), scene()), 0);
  const auto* meta = gst_buffer_get_video_overlay_composition_meta(out.get());
  ASSERT_NE(meta, nullptr);
  GstVideoFrame frame;
  const GstVideoInfo info = video.info();
  ASSERT_TRUE(gst_video_frame_map(&frame, &info, out.get(), GST_MAP_WRITE));
  gst_video_overlay_composition_blend(meta->overlay, &frame);
  gst_video_frame_unmap(&frame);
  EXPECT_LE(cv::norm(grey_of(out, video), burnt, cv::NORM_INF), 3);

  harness.set("overlay", "mask", "all");
  EXPECT_TRUE(is_covered(grey_of(overlaid(harness, scene(), record), video), scene_box()));
}

TEST(Masks, LeaveNothingOfThePaddedBoxInAnyFormat) {
  const cv::Rect2f box(101, 71, 61, 75);
  const cv::Rect padded(86, 52, 91, 113);
  for (const char* format : kFormats) {
    const Video video{.format = format};
    Harness harness("ageoverlay mask=all", video);
    cv::Mat noise(video.size, CV_8UC3);
    cv::randu(noise, 0, 256);
    const cv::Mat picture = picture_of(overlaid(harness, noise, record_with({box})).get(), video);
    EXPECT_LE(cv::norm(cv::Mat(padded.size(), CV_8UC3, cv::Scalar::all(96)), picture(padded),
                       cv::NORM_INF),
              3)
        << format;
    EXPECT_GT(spread(picture.reshape(1), {0, 0, 200, 40}), 100) << format;
  }
}

TEST(Masks, UnderTheLimitSpareOnlyThoseWhoAreOver) {
  const std::vector<cv::Rect2f> boxes{
      {10, 10, 30, 30}, {70, 10, 30, 30}, {130, 10, 30, 30}, {190, 10, 30, 30}, {290, 210, 30, 30}};
  FrameRecord record = with_verdicts(boxes, {Verdict::kOver, Verdict::kUnsure, Verdict::kUnder});
  record.faces[3].age = Age{60, 50, 70};  // No limit was set.
  record.doubtful = {{0, 200, 30, 40}};
  Harness harness("ageoverlay name=overlay mask=under-limit");
  const cv::Mat picture = grey_of(overlaid(harness, empty_scene(), record));
  for (size_t i = 0; i < boxes.size(); ++i) EXPECT_EQ(is_covered(picture, boxes[i]), i > 0) << i;
  EXPECT_TRUE(is_covered(picture, record.doubtful[0]));
  harness.set("overlay", "mask", "all");
  EXPECT_TRUE(is_covered(grey_of(overlaid(harness, empty_scene(), record)), boxes[0]));
}

TEST(Masks, BlankAFrameThatNobodyHasSearched) {
  for (const std::string before :
       {"", "ageestimate ! ", "agefacedetect ! videoflip video-direction=horiz ! ",
        "agefacedetect ! videoflip video-direction=horiz ! agefocus ! "}) {
    Harness harness(before + "ageoverlay name=overlay mask=under-limit");
    for (int i = 0; i < 2; ++i)
      EXPECT_EQ(cv::norm(grey_of(harness.push(harness.frame(scene())))), 0) << before;
    EXPECT_EQ(harness.stat("overlay", "blanked"), 2U);
    ASSERT_EQ(harness.messages().warnings.size(), 1U);
    EXPECT_TRUE(holds(harness.messages().warnings[0], "put agefacedetect before"));
  }
  Harness harness("ageoverlay mask=all");
  EXPECT_EQ(cv::norm(grey_of(overlaid(harness, scene(), {.width = 640, .height = 480}))), 0);
}

/// From GStreamer 1.28 on, `videoflip`, `videocrop` and `compositor` do this.
TEST(Masks, BlankAFrameThatLostItsRecordButKeptItsRegions) {
  Harness harness(kDetect + " ! identity name=thief ! queue ! agefocus ! ageoverlay mask=all");
  const GstPadProbeCallback steal = [](GstPad*, GstPadProbeInfo* info, gpointer) {
    GstBuffer* buffer = GST_PAD_PROBE_INFO_BUFFER(info);
    gst_buffer_remove_meta(buffer, &gst_buffer_get_custom_meta(buffer, kAgeMetaName)->meta);
    return GST_PAD_PROBE_OK;
  };
  gst_pad_add_probe(GST_PAD(harness.element("thief")->srcpads->data), GST_PAD_PROBE_TYPE_BUFFER,
                    steal, nullptr, nullptr);
  Buffer out;
  for (int i = 0; i < 6; ++i) {
    gst_harness_push(harness.raw(), harness.frame(scene()).release());
    out.reset(gst_harness_pull(harness.raw()));
    EXPECT_EQ(cv::norm(grey_of(out)), 0) << i;
  }
  EXPECT_NE(gst_buffer_get_meta(out.get(), GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), nullptr);
}

TEST(Masks, CoverAnotherDetectorsFacesAlsoPastTheLimit) {
  const Video video{.size = {1280, 1024}};
  Harness harness("agefocus ! ageoverlay mask=all", video);
  Buffer buffer = harness.frame(cv::Mat::zeros(video.size, CV_8U));
  for (int i = 0; i < 40 * 32; ++i) {
    gst_buffer_add_video_region_of_interest_meta(buffer.get(), "face", i % 40 * 32 + 3,
                                                 i / 40 * 32 + 3, 26, 26);
  }
  const Buffer out = harness.push(std::move(buffer));
  EXPECT_EQ(record_of(out).faces.size(), kMaxFaces);
  EXPECT_TRUE(is_covered(grey_of(out, video), cv::Rect({}, video.size)));
}

TEST(Masks, CoverAllOfAFrameWithMoreFacesThanAreFollowed) {
  std::vector<cv::Point> centres(40 * 30);
  for (int i = 0; cv::Point & centre : centres) {
    centre = {30 + i % 40 * 60, 35 + i / 40 * 70};
    ++i;
  }
  const Video video{.size = {2400, 2300}};
  Harness harness("agefacedetect min-size=30 ! ageoverlay mask=all", video);
  const Buffer out = harness.push(harness.frame(frame_with(video.size, centres, 0.5)));
  EXPECT_LE(record_of(out).faces.size(), kMaxFaces);
  EXPECT_TRUE(is_covered(grey_of(out, video), cv::Rect({}, video.size)));
}

TEST(Masks, CoverAFaceThatShowsForThreeFramesWhateverTheInterval) {
  const auto detector = make_still_detector();
  ASSERT_FALSE(detector->detect(Luma::of(scene()), {.threshold = 0.3F}).empty());
  for (const char* interval : {"0", "50"}) {
    Harness harness(kDetect +
                    " ! tee name=t  t. ! fakesink async=false  t. ! queue ! agefocus ! ageestimate "
                    "! ageoverlay mask=all");
    harness.set("detect", "inference-interval", interval);
    for (int i = 0; i < 10; ++i) {
      Buffer buffer = harness.frame(i < 7 ? empty_scene() : scene());
      if (i == 7) GST_BUFFER_FLAG_SET(buffer.get(), GST_BUFFER_FLAG_GAP);
      gst_harness_push(harness.raw(), buffer.release());
      const cv::Mat picture = grey_of(Buffer(gst_harness_pull(harness.raw())));
      EXPECT_EQ(is_covered(picture, scene_box()), i >= 7) << i;
      EXPECT_TRUE(detector->detect(Luma::of(picture), {.threshold = 0.3F}).empty()) << i;
    }
  }
}

TEST(Masks, CoverSmallFacesInLargeFramesToo) {
  const Video video{.size = {640, 4320}};
  Harness harness("agefacedetect ! ageoverlay mask=all", video);
  const Buffer out = harness.push(harness.frame(frame_with(video.size, {{160, 120}})));
  EXPECT_TRUE(is_covered(grey_of(out, video), scene_box()));
}

TEST(Masks, AreHeldOverATrackThatIsBrieflyLost) {
  Harness harness(kDetect + " ! ageoverlay mask=all");
  harness.show(scene(), 5);
  EXPECT_TRUE(harness.show(empty_scene(), 10).faces.empty());
  EXPECT_TRUE(is_covered(grey_of(harness.push(harness.frame(empty_scene()))), scene_box()));
}

TEST(Masks, CoverAFaceInAnExclusion) {
  Harness harness(kDetect + " zones=\"!=0,0 1,0 1,1 0,1\" ! ageestimate ! ageoverlay mask=all");
  EXPECT_TRUE(harness.show(scene(), 5).faces.empty());
  EXPECT_TRUE(is_covered(grey_of(harness.push(harness.frame(scene()))), scene_box()));
  EXPECT_EQ(harness.messages().lives(), "");
}

TEST(Masks, FollowAFaceIntoALetterbox) {
  Harness harness(kDetect +
                  " ! videoscale ! video/x-raw,width=960,height=240,pixel-aspect-ratio=1/1 ! "
                  "ageoverlay mask=all");
  const cv::Mat picture = grey_of(harness.push(harness.frame(scene(70))), {.size = {960, 240}});
  EXPECT_TRUE(is_covered(picture, scene_box(70 + 320)));
}

}  // namespace
}  // namespace agelens::testing
