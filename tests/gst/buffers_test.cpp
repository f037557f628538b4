// How the elements read buffers: formats, ranges, strides, crops and sharing.

#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>
#include <set>

#include "harness.hpp"
#include "host/frame.hpp"
#include "record/json.hpp"
#include "scenes.hpp"
#include "support/expect.hpp"

namespace agelens::testing {
namespace {

using Query = Owned<GstQuery, gst_query_unref>;

int grey_read_from(const cv::Scalar& bgr, const Video& video) {
  const Buffer buffer = buffer_of(cv::Mat(video.size, CV_8UC3, bgr), video);
  const GstVideoInfo info = video.info();
  Frame frame(buffer.get(), info);
  cv::Mat grey(1, 1, CV_8U);
  shrink(frame.luma(), {}, video.size.width, grey);
  return grey.at<uint8_t>(0);
}

TEST(Buffers, GiveFullRangeLumaInEveryFormat) {
  for (const char* format : kFormats) {
    const Video video{.format = format, .size = {7, 7}};
    EXPECT_NEAR(grey_read_from(cv::Scalar::all(10), video), 10, 2) << format;
    EXPECT_NEAR(grey_read_from(cv::Scalar::all(245), video), 245, 2) << format;
    if (std::string_view(format).starts_with("GRAY")) continue;
    EXPECT_NEAR(grey_read_from({0, 0, 255}, video), 76, 3) << format;
  }
  const Video full{.format = "I420", .size = {8, 8}, .more = ",colorimetry=1:4:0:0"};
  EXPECT_NEAR(grey_read_from(cv::Scalar::all(10), full), 10, 1);
}

TEST(Buffers, WhoseCapsNameNoRangeAreLimited) {
  const Video limited{.format = "I420", .size = {8, 8}};
  const Buffer buffer = buffer_of(cv::Mat::zeros(8, 8, CV_8U), limited);
  const GstVideoInfo info = Video{"I420", limited.size, 25, ",colorimetry=0:3:5:1"}.info();
  EXPECT_TRUE(Frame(buffer.get(), info).luma().limited_range);
}

TEST(Buffers, GiveTheSameAgeInEitherRangeAndWithAnyMatrix) {
  const cv::Mat picture = tinted(scene());
  const Age expected = age_of(only_face(Harness(kChain, {.format = "BGR"}).show(picture, 25)));
  for (const char* format : {"I420", "YUY2", "P010_10LE"}) {
    for (const std::string colours : {"1:4:0:0", "1:3:0:0", "2:3:0:0", "2:6:0:0"}) {
      Harness harness(kChain, {.format = format, .more = ",colorimetry=" + colours});
      EXPECT_NEAR(age_of(only_face(harness.show(picture, 25))).years, expected.years, 3)
          << format << " " << colours;
    }
  }
}

TEST(Buffers, AreAcceptedInTheTestedFormatsOnly) {
  const Owned<GstCaps, gst_caps_unref> caps(frame_caps());
  const GValue* formats = gst_structure_get_value(gst_caps_get_structure(caps.get(), 0), "format");
  EXPECT_EQ(gst_value_list_get_size(formats), kFormats.size());
  Harness harness;
  for (const Video& refused : {Video{.format = "v210"}, Video{.size = {kMaxSide + 1, 8}}}) {
    const Owned<GstCaps, gst_caps_unref> offer(gst_caps_from_string(refused.caps().c_str()));
    EXPECT_FALSE(gst_pad_peer_query_accept_caps(harness.raw()->srcpad, offer.get()));
  }
}

TEST(Buffers, GiveTheSameFaceInEveryFormat) {
  const cv::Mat picture = tinted(scene());
  const Face expected = only_face(Harness(kChain, {.format = "BGR"}).show(picture, 8));
  for (const char* format : kFormats) {
    SCOPED_TRACE(format);
    const Face face = only_face(Harness(kChain, {.format = format}).show(picture, 8));
    EXPECT_GT(overlap(face.box, expected.box), 0.9);
    EXPECT_NEAR(age_of(face).years, age_of(expected).years, 4);
  }
}

TEST(Buffers, GiveAgesWithinAYearOfEachOtherOverAClip) {
  std::set<float> years;
  for (const char* format : {"RGB", "BGR", "BGRx", "I420", "NV12"}) {
    Harness harness(kChain, {.format = format});
    FrameRecord record;
    for (int x = 110; x < 210; ++x) record = harness.show(tinted(scene(x)));
    years.insert(age_of(only_face(record)).years);
  }
  EXPECT_LE(*years.rbegin() - *years.begin(), 1);
}

TEST(Buffers, MayBeOfAnySmallOrOddSize) {
  Harness harness(kChain + " ! agepublish ! ageoverlay ! ageoverlay mask=all");
  for (const char* format : {"I420", "YUY2", "P010_10LE", "RGB"}) {
    for (const cv::Size size : {cv::Size(1, 1), {2, 301}, {301, 3}, {131, 151}}) {
      harness.set_video({.format = format, .size = size});
      const FrameRecord record = harness.show(frame_with(size, {cv::Point(size / 2)}), 8);
      EXPECT_EQ(record.faces.size(), size.width == 131 ? 1U : 0U) << format << size;
    }
  }
}

TEST(Buffers, ThatAreSharedKeepTheirPixelsAndGainNoMeta) {
  Harness harness(kChain + " ! agepublish");
  const Buffer original = harness.frame(scene());
  const Buffer out = harness.push(Buffer(gst_buffer_ref(original.get())));
  EXPECT_EQ(gst_buffer_peek_memory(out.get(), 0), gst_buffer_peek_memory(original.get(), 0));
  EXPECT_TRUE(read_record(out.get()));
  EXPECT_FALSE(read_record(original.get()));
}

TEST(Buffers, WithPaddingGiveWhatPackedOnesDo) {
  const Video video{.format = "NV12", .size = {1920, 1080}};
  const Buffer packed = buffer_of(frame_with(video.size, {{1700, 900}}, 2), video);
  std::array<gsize, GST_VIDEO_MAX_PLANES> offsets{0, 2048 * 1088};
  std::array<int, GST_VIDEO_MAX_PLANES> strides{2048, 2048};
  cv::Mat bytes(1088 * 3 / 2, 2048, CV_8U);
  cv::randu(bytes, 0, 256);
  for (int y = 0; y < 1080; ++y) gst_buffer_extract(packed.get(), y * 1920, bytes.ptr(y), 1920);
  const Buffer padded(gst_buffer_new_memdup(bytes.data, bytes.total()));
  gst_buffer_add_video_meta_full(padded.get(), GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_NV12,
                                 1920, 1088, 2, offsets.data(), strides.data());

  const auto result = [&](const Buffer& buffer) {
    Harness harness(kDetect + " source=padding ! agefocus ! ageestimate", video);
    FrameRecord record;
    for (int i = 0; i < 10; ++i) {
      record = record_of(harness.push(harness.stamped(Buffer(gst_buffer_copy(buffer.get())))));
    }
    record.faces.at(0).track = 0;
    return to_json(record);
  };
  EXPECT_EQ(result(padded), result(packed));
}

/// As hardware decoders give them: each plane in a memory of its own, with rows of any length.
TEST(Buffers, InSeparatePaddedPlanesAreReadInPlaceAndMaskedInEveryFormat) {
  for (const char* format : kFormats) {
    SCOPED_TRACE(format);
    const Video video{.format = format, .size = {322, 242}};
    const GstVideoInfo tight = video.info();
    const Buffer packed = buffer_of(frame_with(video.size, {{160, 120}}), video);
    GstVideoInfo loose = tight;
    Buffer padded(gst_buffer_new());
    for (guint plane = 0; plane < tight.finfo->n_planes; ++plane) {
      loose.stride[plane] += 38;
      loose.offset[plane] = gst_buffer_get_size(padded.get());
      gst_buffer_append_memory(padded.get(),
                               gst_allocator_alloc(nullptr, loose.stride[plane] * 256, nullptr));
    }
    gst_buffer_add_video_meta_full(padded.get(), GST_VIDEO_FRAME_FLAG_NONE, tight.finfo->format,
                                   322, 242, tight.finfo->n_planes, loose.offset, loose.stride);
    GstVideoFrame from;
    GstVideoFrame to;
    ASSERT_TRUE(gst_video_frame_map(&from, &tight, packed.get(), GST_MAP_READ));
    ASSERT_TRUE(gst_video_frame_map(&to, &tight, padded.get(), GST_MAP_WRITE));
    gst_video_frame_copy(&to, &from);
    gst_video_frame_unmap(&from);
    gst_video_frame_unmap(&to);

    const auto masked = [&](Buffer buffer) {
      Harness harness(kDetect + " ! ageoverlay mask=all", video);
      return harness.push(std::move(buffer));
    };
    const Buffer out = masked(std::move(padded));
    EXPECT_EQ(gst_buffer_n_memory(out.get()), tight.finfo->n_planes);
    const cv::Mat picture = picture_of(out.get(), video);
    const Buffer expected = masked(Buffer(gst_buffer_copy(packed.get())));
    EXPECT_EQ(cv::norm(picture, picture_of(expected.get(), video)), 0);
    EXPECT_NEAR(picture.at<cv::Vec3b>(120, 160)[1], 96, 3);
  }
}

/// The scene at 200, 100 in a larger frame that holds a second face.
Buffer cropped(Harness& harness, const cv::Rect& crop) {
  const Video stored{.size = {640, 400}};
  Buffer buffer =
      harness.stamped(buffer_of(frame_with(stored.size, {{360, 220}, {70, 80}}), stored));
  gst_buffer_add_video_meta(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_GRAY8, 640,
                            400);
  GstVideoCropMeta* meta = gst_buffer_add_video_crop_meta(buffer.get());
  meta->x = crop.x;
  meta->y = crop.y;
  meta->width = crop.width;
  meta->height = crop.height;
  return buffer;
}

TEST(Buffers, AreReadAndMaskedThroughTheirCrop) {
  Harness harness(kChain + " ! ageoverlay mask=all");
  Buffer out;
  for (int i = 0; i < 4; ++i) out = harness.push(cropped(harness, {200, 100, 320, 240}));
  EXPECT_GT(overlap(only_face(record_of(out)).box, scene_box()), 0.6);
  const cv::Mat stored = picture_of(out.get(), {.size = {640, 400}});
  EXPECT_EQ(stored.at<cv::Vec3b>(220, 360), cv::Vec3b::all(96));
  EXPECT_EQ(stored.at<cv::Vec3b>(110, 210), cv::Vec3b::all(120));
  EXPECT_EQ(cv::norm(stored(cv::Rect(0, 0, 200, 400))), 0) << "the face outside the crop shows";
}

TEST(Buffers, HaveTheirCropHeldInsideThem) {
  Harness harness(kChain + " ! ageoverlay");
  const auto size_with = [&](const cv::Rect& crop) {
    const FrameRecord record = record_of(harness.push(cropped(harness, crop)));
    return cv::Size(record.width, record.height);
  };
  EXPECT_EQ(size_with({600, 300, 320, 240}), cv::Size(40, 100));
  EXPECT_EQ(size_with({-5, -5, -1, -1}), cv::Size(320, 240));
  EXPECT_EQ(size_with({0, 0, 0, 0}), cv::Size(320, 240));
}

TEST(Buffers, ThatHoldLessThanTheyClaimAreAnError) {
  const std::vector<void (*)(GstBuffer*, GstVideoMeta*)> faults{
      [](GstBuffer* buffer, GstVideoMeta*) { gst_buffer_set_size(buffer, 1000); },
      [](GstBuffer* buffer, GstVideoMeta* meta) {
        gst_buffer_remove_meta(buffer, &meta->meta);
        gst_buffer_set_size(buffer, 1000);
      },
      [](GstBuffer*, GstVideoMeta* meta) { meta->stride[0] = 4000; },
      [](GstBuffer*, GstVideoMeta* meta) { meta->stride[0] = -320; },
      [](GstBuffer*, GstVideoMeta* meta) { meta->offset[0] = G_MAXSIZE - 5; },
      [](GstBuffer*, GstVideoMeta* meta) { meta->height = 100; },
      [](GstBuffer*, GstVideoMeta* meta) { meta->format = GST_VIDEO_FORMAT_RGB; }};
  for (const auto fault : faults) {
    Harness harness;
    Buffer buffer = harness.frame(scene());
    fault(buffer.get(), gst_buffer_add_video_meta(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE,
                                                  GST_VIDEO_FORMAT_GRAY8, 320, 240));
    EXPECT_FALSE(harness.push(std::move(buffer)));
    EXPECT_EQ(harness.flow(), GST_FLOW_ERROR);
    EXPECT_TRUE(holds(harness.messages().errors.at(0), "does not hold the 320x240 GRAY8 frame"));
  }
}

TEST(Buffers, AreOfferedOnlyTheMetasThatDownstreamSupports) {
  Harness harness(kChain + " ! agepublish ! ageoverlay");
  EXPECT_EQ(gst_query_get_n_allocation_metas(Query(harness.query_allocation()).get()), 0U);
  for (const GType api : {GST_VIDEO_META_API_TYPE, GST_VIDEO_CROP_META_API_TYPE}) {
    gst_harness_add_propose_allocation_meta(harness.raw(), api, nullptr);
    EXPECT_TRUE(
        gst_query_find_allocation_meta(Query(harness.query_allocation()).get(), api, nullptr));
  }
}

TEST(Buffers, WithPixelsThatAreNotSquareShowFacesInTheirTrueShape) {
  const cv::Mat picture = frame_with({640, 480}, {{320, 240}}, 2);
  const Face expected = only_face(Harness(kChain, {.size = picture.size()}).show(picture, 10));
  for (const Video& video : {Video{.size = {320, 480}, .more = ",pixel-aspect-ratio=2/1"},
                             Video{.size = {640, 240}, .more = ",pixel-aspect-ratio=1/2"}}) {
    cv::Mat squeezed;
    cv::resize(picture, squeezed, video.size, 0, 0, cv::INTER_AREA);
    const Face face = only_face(Harness(kChain, video).show(squeezed, 10));
    const cv::Point2f scale(640.0F / video.size.width, 480.0F / video.size.height);
    const cv::Rect2f box(face.box.x * scale.x, face.box.y * scale.y, face.box.width * scale.x,
                         face.box.height * scale.y);
    EXPECT_GT(overlap(box, expected.box), 0.8) << video.more;
    EXPECT_NEAR(age_of(face).years, age_of(expected).years, 5) << video.more;
  }
}

TEST(Buffers, ThatAreInterlacedShowAWalkingFaceAsOneTrack) {
  Harness harness(kChain, {.format = "I420", .more = ",interlace-mode=interleaved"});
  FrameRecord record;
  for (int x = 70; x < 250; x += 6) {
    cv::Mat combed = scene(x);
    const cv::Mat later = scene(x + 3);
    for (int y = 1; y < combed.rows; y += 2) later.row(y).copyTo(combed.row(y));
    record = harness.show(combed);
  }
  const Age sharp = age_of(only_face(Harness().show(scene(), 25)));
  EXPECT_NEAR(age_of(only_face(record)).years, sharp.years, (sharp.high - sharp.low) / 2.0);
  EXPECT_EQ(harness.messages().lives(), "new");
}

TEST(Buffers, FromAPhoneAreReadOnceTurnedUpright) {
  Harness harness("videoconvert ! videoflip video-direction=auto ! " + kChain,
                  {.size = {240, 320}});
  harness.send(
      gst_event_new_tag(gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, "rotate-90", nullptr)));
  cv::Mat sideways;
  cv::rotate(scene(100), sideways, cv::ROTATE_90_COUNTERCLOCKWISE);
  EXPECT_GT(overlap(only_face(harness.show(sideways, 8)).box, scene_box(100)), 0.6);
}

}  // namespace
}  // namespace agelens::testing
