// GstAgeMeta and the region metas: what other elements, and other people's code, do to them.

#include <gtest/gtest.h>

#include "harness.hpp"
#include "meta/event_message.hpp"
#include "meta/regions.hpp"
#include "record/json.hpp"
#include "scenes.hpp"
#include "support/support.hpp"

namespace agelens::testing {
namespace {

FrameRecord full_record() {
  FrameRecord record = record_with({scene_box(), {10.5F, 20.25F, 30, 40}});
  record.pts = 2;
  record.utc = 1'798'797'602.5;
  record.live.push_back(9);
  record.doubtful = {{1, 2, 3, 4}};
  Face& face = record.faces[0];
  face.zones = {"till", "a, \"b\""};
  face.focus = Focus{71.5F, BlurGroup::kMostlyFocused};
  face.quality = 0.75F;
  face.age = Age{34.5F, 27, 43, 35, 12, LimitCheck{0.25F, Verdict::kOver}};
  return record;
}

Buffer carrying(const FrameRecord& record) {
  Buffer buffer = buffer_of(scene(), {});
  write_record(buffer.get(), record);
  return buffer;
}

GstStructure* structure_of(const Buffer& buffer) {
  return gst_custom_meta_get_structure(gst_buffer_get_custom_meta(buffer.get(), kAgeMetaName));
}

GstStructure* child_of(const GValue* value) {
  return const_cast<GstStructure*>(gst_value_get_structure(value));
}

GstStructure* first_face(const Buffer& buffer) {
  return child_of(
      gst_value_array_get_value(gst_structure_get_value(structure_of(buffer), "faces"), 0));
}

/// `value` is in GStreamer's own notation.
void set_field(GstStructure* structure, const std::string& name, const std::string& value) {
  GstStructure* parsed = gst_structure_new_from_string(("s, v=" + value).c_str());
  ASSERT_NE(parsed, nullptr) << value;
  gst_structure_set_value(structure, name.c_str(), gst_structure_get_value(parsed, "v"));
  gst_structure_free(parsed);
}

void add_region(const Buffer& buffer, const cv::Rect& box, const char* type = "face") {
  gst_buffer_add_video_region_of_interest_meta(buffer.get(), type, box.x, box.y, box.width,
                                               box.height);
}

TEST(Meta, HoldsAWholeRecordThroughACopy) {
  const FrameRecord record = full_record();
  const Buffer copy(gst_buffer_copy_deep(carrying(record).get()));
  EXPECT_EQ(to_json(record_of(copy)), to_json(record));
  EXPECT_EQ(record_of(copy).faces[1].box, record.faces[1].box);
  EXPECT_EQ(record_of(copy).live, record.live);
  EXPECT_EQ(record_of(copy).doubtful, record.doubtful);
}

TEST(Meta, HasOneRegionAFaceHoweverOftenItIsWritten) {
  const Buffer buffer = carrying(full_record());
  add_region(buffer, {1, 1, 5, 5}, "car");
  write_record(buffer.get(), record_with({{5, 6, 70, 80}}));
  EXPECT_EQ(gst_buffer_get_n_meta(buffer.get(), GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), 2U);
  EXPECT_EQ(box_of(*gst_buffer_get_video_region_of_interest_meta_id(buffer.get(), 1)),
            cv::Rect2f(5, 6, 70, 80));
  EXPECT_FALSE(record_of(buffer).pts);
}

TEST(Meta, IsOnFramesWithNobodyInThem) {
  EXPECT_TRUE(Harness().show(empty_scene()).faces.empty());
  EXPECT_TRUE(Harness("ageestimate").show(empty_scene()).faces.empty());
}

TEST(Meta, TakesASourceThatIsNotUtf8) {
  EXPECT_EQ(record_of(carrying({.source = "caf\xE9", .width = 1, .height = 1})).source,
            "caf\uFFFD");
}

TEST(Meta, SurvivesConversionAndIsDroppedByTurningOrCropping) {
  const auto through = [](const char* elements) {
    Harness harness(elements);
    return read_record(harness.push(harness.stamped(carrying(full_record()))).get());
  };
  EXPECT_EQ(
      to_json(through("videoconvert ! video/x-raw,format=RGB ! identity").value_or(FrameRecord{})),
      to_json(full_record()));
  EXPECT_FALSE(through("videoflip video-direction=horiz"));
  EXPECT_FALSE(through("videocrop left=10"));
}

TEST(Meta, ScalesWithThePictureAfterTheChainOrWithinIt) {
  const std::string scale = " ! videoscale ! video/x-raw,width=320,height=240 ! ";
  const cv::Mat picture = frame_with({960, 720}, {{600, 300}}, 3);
  const Video video{.size = picture.size()};
  const std::string detect = "agefacedetect min-size=144";
  const std::string chain = detect + " ! agefocus ! ageestimate";
  const Face large = only_face(Harness(chain, video).show(picture, 10));
  const std::array arrangements{chain + scale + "identity",
                                detect + scale + "agefocus ! ageestimate",
                                detect + " ! agefocus" + scale + "ageestimate"};
  for (const std::string& elements : arrangements) {
    SCOPED_TRACE(elements);
    Harness harness(elements, video);
    harness.show(picture, 9);
    const Buffer out = harness.push(harness.frame(picture));
    const Face small = only_face(record_of(out));
    EXPECT_EQ(record_of(out).width, 320);
    EXPECT_LT(cv::norm(small.box.br() * 3 - large.box.br()), 5);
    EXPECT_LT(cv::norm(small.landmarks[0] * 3 - large.landmarks[0]), 0.01);
    EXPECT_NEAR(age_of(small).years, age_of(large).years, 5);
    ASSERT_EQ(FaceRegions(out.get()).all().size(), 1U);
    EXPECT_GT(overlap(box_of(*FaceRegions(out.get()).all()[0]), small.box), 0.9);
    EXPECT_EQ(harness.messages().lives(), "new");
  }
}

TEST(Meta, OnOneBranchOfATeeGainsNothingFromTheOther) {
  Harness harness(kDetect +
                  " ! tee name=t  t. ! agefocus ! ageestimate name=estimate ! "
                  "fakesink name=sink async=false  t. ! identity");
  for (int i = 0; i < 100; ++i) {
    for (const Face& face : harness.show(scene()).faces) ASSERT_FALSE(face.age || face.focus);
  }
  GstSample* sample = nullptr;
  g_object_get(harness.element("sink"), "last-sample", &sample, nullptr);
  const Buffer aged(gst_buffer_copy_deep(gst_sample_get_buffer(sample)));
  gst_sample_unref(sample);
  EXPECT_EQ(harness.stat("estimate", "frames"), 100U);
  const Face face = only_face(record_of(aged));
  EXPECT_TRUE(face.age);
  EXPECT_NE(gst_buffer_get_video_region_of_interest_meta_id(aged.get(), region_id(face.track)),
            nullptr);
}

TEST(Meta, KeepsAnEditedRegionOnEveryFrameBetweenSearches) {
  Harness detector(kDetect + " inference-interval=5");
  Harness rest("agefocus ! ageestimate");
  const TrackId track = only_face(detector.show(scene(100), 6)).track;
  for (int i = 0; i < 20; ++i) {
    Buffer buffer = detector.push(detector.frame(scene(100 + 4 * i)));
    const Face found = only_face(record_of(buffer));
    EXPECT_GT(overlap(found.box, scene_box(100 + 4 * i)), 0.6);
    Region& region = *FaceRegions(buffer.get()).all().at(0);
    region.x -= 8;
    region.w += 16;
    const cv::Rect2f edited = box_of(region);
    const Buffer out = rest.push(std::move(buffer));
    const Face face = only_face(record_of(out));
    EXPECT_EQ(face.track, track);
    EXPECT_EQ(face.box, edited);
    EXPECT_EQ(face.landmarks, found.landmarks);
    EXPECT_TRUE(face.age);
    EXPECT_EQ(box_of(*FaceRegions(out.get()).all().at(0)), edited);
  }
}

TEST(Meta, IsReadWhereAnEditedBoxFieldPoints) {
  const auto face_with = [](const char* box) {
    Harness harness("agefocus");
    Buffer buffer = carrying(record_with({scene_box()}));
    set_field(first_face(buffer), "box", box);
    const Buffer out = harness.push(std::move(buffer));
    EXPECT_EQ(box_of(*FaceRegions(out.get()).all().at(0)), only_face(record_of(out)).box);
    return only_face(record_of(out));
  };
  const Face on_the_wall = face_with("<10, 82, 60, 76>");
  EXPECT_EQ(on_the_wall.box, cv::Rect2f(10, 82, 60, 76));
  EXPECT_LT(on_the_wall.focus.value_or(Focus{100}).score,
            face_with("<130, 82, 60, 76>").focus.value_or(Focus{}).score / 2);
}

/// Every line is valid and every face within the frame, or this throws or fails.
void expect_sound(const FrameRecord& record) {
  for (const Face& face : frame_from_json(to_json(record)).faces) {
    EXPECT_TRUE(face.confidence >= 0 && face.confidence <= 1);
    if (face.age) {
      EXPECT_TRUE(face.age->low <= face.age->years && face.age->years <= face.age->high);
    }
  }
}

TEST(Meta, ThatSomeoneHasSpoiltHarmsNoElement) {
  const std::array values{"(int)-1",
                          "(int)0",
                          "(int)2147483647",
                          "(double)nan",
                          "(double)1e300",
                          "(double)-1e14",
                          "(guint64)18446744073709551615",
                          "(gint64)-9",
                          "text",
                          "(string)NULL",
                          "<>",
                          "<1.0>",
                          "<a, b, c, d>",
                          "<5.0, 5.0, -9.0, 9.0>",
                          "<-1e5, -1e5, 1e5, 1e5>",
                          "<0.0, 0.0, 1e-30, 1e-30>",
                          "<<1>, <2>>",
                          "<0, 0, 0, 0, 0, 0, 0, 0, 0, 0>",
                          "<[face, track=1]>",
                          "[age]",
                          "<-99999, 0, 99999, 0, 0, 99999, 5, -99999, 99999, 99999>"};
  Harness harness(
      "agefocus ! ageestimate reclassify-interval=1 min-quality=0 age-limit=18 ! agepublish "
      "frames-location=/dev/null ! ageoverlay ! ageoverlay mask=under-limit ! videoscale ! "
      "video/x-raw,width=32,height=24 ! identity");
  const Buffer original = carrying(full_record());
  cv::RNG random(1);
  int refused = 0;
  for (int i = 0; i < 600; ++i) {
    Buffer buffer = harness.stamped(Buffer(gst_buffer_copy(original.get())));
    GstStructure* face = first_face(buffer);
    GstStructure* victim =
        std::array{structure_of(buffer), face, face, child_of(gst_structure_get_value(face, "age"))}
            .at(random(4));
    const std::string name =
        gst_structure_nth_field_name(victim, random(gst_structure_n_fields(victim)));
    const char* value = values.at(random(values.size()));
    SCOPED_TRACE(name + "=" + value);
    random(8) == 0 ? gst_structure_remove_field(victim, name.c_str())
                   : set_field(victim, name, value);
    refused += read_record(buffer.get()) ? 0 : 1;
    expect_sound(record_of(harness.push(std::move(buffer))));
  }
  EXPECT_GT(refused, 300);
  EXPECT_LT(refused, 570);
  EXPECT_TRUE(harness.messages().errors.empty());
}

TEST(Meta, IsRefusedPastItsLimitOfFaces) {
  EXPECT_EQ(record_of(carrying(record_with(std::vector(4096, scene_box())))).faces.size(), 4096U);
  EXPECT_FALSE(read_record(carrying(record_with(std::vector(4097, scene_box()))).get()));
}

TEST(ForeignRegions, AreFollowedAndKeptThoughAllTheirIdsAreZero) {
  for (const char* elements : {"agefocus ! ageestimate", "ageestimate"}) {
    Harness harness(elements);
    for (int i = 0; i < 10; ++i) {
      Buffer buffer = harness.frame(frame_with({320, 240}, {{70 + i, 120}, {240, 120}}));
      const std::array<cv::Rect, 2> boxes{{{30 + i, 80, 80, 80}, {200, 80, 80, 80}}};
      add_region(buffer, boxes.at(i % 2));
      add_region(buffer, boxes.at(1 - i % 2));
      add_region(buffer, {0, 0, 50, 50}, "car");
      const Buffer out = harness.push(std::move(buffer));
      const FaceRegions regions(out.get());
      const FrameRecord record = record_of(out);
      ASSERT_EQ(record.faces.size(), 2U);
      ASSERT_EQ(regions.all().size(), 2U);
      for (size_t n = 0; n < 2; ++n) {
        const Face& face = record.faces[n];
        EXPECT_EQ(cv::Rect(face.box), boxes.at(n));
        EXPECT_EQ(box_of(*regions.find(face.track, face.box)), face.box);
        EXPECT_TRUE(face.box.contains(face.landmarks[2]) && face.age);
      }
    }
    EXPECT_EQ(harness.messages().lives(), "new new");
  }
}

TEST(ForeignRegions, MayLieAnywhere) {
  Harness harness("agefocus ! ageestimate ! agepublish ! ageoverlay");
  cv::RNG random(2);
  const auto wild = [&] {
    const std::array odd{0, -1, 1, INT_MAX, INT_MIN, 65'536};
    return random(3) == 0 ? odd.at(random(odd.size())) : random.uniform(-40, 340);
  };
  size_t faces = 0;
  for (int i = 0; i < 100; ++i) {
    Buffer buffer = harness.frame(scene());
    for (unsigned n = random(5); n > 0; --n) add_region(buffer, {wild(), wild(), wild(), wild()});
    const FrameRecord record = record_of(harness.push(std::move(buffer)));
    for (const Face& face : record.faces)
      EXPECT_GT(overlap(face.box & cv::Rect2f(0, 0, 320, 240), face.box), 0.999);
    expect_sound(record);
    faces += record.faces.size();
  }
  EXPECT_GT(faces, 20U);
}

TEST(ForeignRegions, WithATracksIdAreNotTakenForAnEdit) {
  const Buffer buffer = buffer_of(scene(), {});
  gst_buffer_add_video_region_of_interest_meta(buffer.get(), "face", 0, 0, 20, 20)->id = 1;
  write_record(buffer.get(), record_with({scene_box()}));
  EXPECT_EQ(only_face(record_of(buffer)).box, scene_box());
  EXPECT_EQ(FaceRegions(buffer.get()).all().size(), 2U);
}

/// In another process, since OpenCV's element is not ours to keep free of leaks and warnings.
TEST(ForeignRegions, FromGStreamersFacedetectGetAnAge) {
  const Scratch scratch;
  write_scene(scratch / "grey", 6);
  const Outcome outcome =
      run({"sh", "-c",
           "gst-launch-1.0 -q filesrc location=\"$0\" ! rawvideoparse format=gray8 width=320 "
           "height=240 ! "
           "videoconvert ! facedetect display=false scale-factor=1.1 min-neighbors=1 "
           "min-size-width=55 min-size-height=55 flags=0 ! agefocus source=haar ! "
           "ageestimate ! "
           "agepublish events-location=- ! fakesink",
           scratch / "grey"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Event end = event_from_json(outcome.out.substr(outcome.out.rfind("{\"type")));
  EXPECT_EQ(end.source, "haar");
  EXPECT_EQ(end.track, 1U);
  EXPECT_EQ(end.reason, EndReason::kEos);
  EXPECT_NEAR(end.age.value_or(Age{}).years, age_of(only_face(Harness().show(scene(), 6))).years,
              6);
}

TEST(Meta, IsReadableFromPython) {
  const Outcome outcome = run({"sh", "-c", R"($AGELENS_HOST /usr/bin/python3 "$0" "$1")",
                               source_dir() / "tests/gst/read_meta.py", kHelloClip});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const size_t newline = outcome.out.find('\n');
  EXPECT_TRUE(only_face(frame_from_json(outcome.out.substr(0, newline))).age);
  EXPECT_EQ(event_from_json(outcome.out.substr(newline)).source, "python");
}

TEST(EventMessages, CarryEveryField) {
  const Event event{EventType::kEnd,
                    "door",
                    7,
                    1.5,
                    6.5,
                    6.5,
                    1'798'797'602.5,
                    5,
                    EndReason::kFlush,
                    {"till"},
                    {"door", "till"},
                    full_record().faces[0].age};
  const Owned<GstMessage, gst_message_unref> message(event_message(nullptr, event));
  EXPECT_EQ(to_json(read_event(message.get()).value_or(Event{})), to_json(event));
  for (const char* name : {"level", kEventMessageName}) {
    const Owned<GstMessage, gst_message_unref> other(
        gst_message_new_element(nullptr, gst_structure_new_empty(name)));
    EXPECT_FALSE(read_event(other.get()));
  }
}

}  // namespace
}  // namespace agelens::testing
