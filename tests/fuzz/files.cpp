// What people type, save or photograph.

#include <opencv2/imgcodecs.hpp>

#include "learn/data/labels.hpp"
#include "learn/drawn_faces.hpp"
#include "learn/fit/recipe.hpp"
#include "photo/read_photo.hpp"
#include "record/json.hpp"
#include "record/onvif.hpp"
#include "support/support.hpp"
#include "target.hpp"
#include "zones/zoner.hpp"

namespace agelens::fuzz {
namespace {

using namespace std::string_literals;

void run_recipe(std::string_view input) {
  static const LabelledFace face = testing::drawn_face(30, 1);
  const Recipe recipe = Recipe::load(as_file(input));
  std::vector<float> features(recipe.describer.size());
  recipe.describer.describe(face.view(), features.data());
}

Seeds recipe_seeds() {
  Seeds seeds = {testing::kSmallRecipe};
  for (const auto& entry : std::filesystem::directory_iterator(testing::source_dir() / "models")) {
    if (entry.path().extension() == ".toml") seeds.push_back(testing::read_file(entry));
  }
  return seeds;
}

void run_zones(std::string_view input) {
  const std::vector<Zone> zones = parse_zones(input);
  const std::string text = zones_text(zones);
  require(parse_zones(text) == zones, "zones come back from their text");
  FrameRecord record{.width = 320, .height = 240, .faces = {{{{130, 80, 60, 80}}, 1}}, .live = {1}};
  Zoner().place(zones, record);
  require_sound(record);
}

Seeds zone_seeds() {
  return {"till=0.1,0.2 0.5,0.2 0.5,0.9 0.1,0.9; !poster=0.8,0 1,0 1,0.3 0.8,0.3",
          "a%3Bb=(0,0) (1,0) (1,1);!=[0 0][1e0 1][0 .5]"};
}

void run_labels(std::string_view input) {
  for (const Label& label : read_labels(as_file(input)).rows) {
    require(label.age >= 0 && label.age < 200, "a label has an age");
  }
}

Seeds label_seeds() {
  return {
      "file,age,person\na.jpg,31,Ann\n\"b,\"\"c.jpg\",7.5,\n",
      "\xEF\xBB\xBFStaff photos\r\n\r\nPerson;AGE;File\r\nJ\xF6rg;31,5;C:\\Photos\\A.JPG\r\n;;\r\n",
      "\xFF\xFE"
      "f\0i\0l\0e\0\t\0a\0g\0e\0\n\0a\0\t\0"
      "3\0\n\0"s};
}

void run_records(std::string_view input) {
  if (input.starts_with(R"({"type")")) return void(to_json(event_from_json(input)));
  const FrameRecord record = frame_from_json(input);
  to_json(record);
  to_onvif(record, {}, 0);
  for (const Event& event : EventDeriver().observe(record)) to_json(event);
}

Seeds record_seeds() {
  FrameRecord record{"door", 50, 2.0, 1.8e9, 1920, 1080};
  record.faces = {
      {{{812, 240, 96, 124}}, 7, {"till"}, Focus{71}, 0.8F, Age{34, 27, 43, 35, 12, LimitCheck{}}}};
  return {to_json(record), to_json(EventDeriver().observe(record).at(0))};
}

void run_photo(std::string_view input) {
  const cv::Mat photo = read_photo(as_file(input));
  require(photo.type() == CV_8U && !photo.empty(), "a photo is 8-bit grey");
}

Seeds photo_seeds() {
  Seeds seeds;
  const auto add = [&](const char* ending, int type, const std::vector<int>& settings = {}) {
    cv::Mat picture(9, 12, type);
    cv::randu(picture, 0, 256);
    std::vector<uint8_t> bytes;
    cv::imencode(ending, picture, bytes, settings);
    seeds.emplace_back(bytes.begin(), bytes.end());
  };
  for (const char* ending : {".jpg", ".png", ".webp", ".tif", ".bmp", ".pnm"}) {
    for (const int type : {CV_8UC1, CV_8UC3}) add(ending, type);
  }
  for (const char* ending : {".png", ".tif"}) add(ending, CV_16UC4);
  add(".jpg", CV_8UC3, {cv::IMWRITE_JPEG_PROGRESSIVE, 1});
  const std::string exif =
      "\xFF\xE1\0\x22"
      "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"s;
  seeds.push_back(std::string(seeds[0]).insert(2, exif));
  seeds.push_back("GIF89a\1\0\1\0\x80\0\0\0\0\0\xFF\xFF\xFF,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"s);
  return seeds;
}

}  // namespace

const Target kRecipe{run_recipe, recipe_seeds};
const Target kZones{run_zones, zone_seeds};
const Target kLabels{run_labels, label_seeds};
const Target kRecords{run_records, record_seeds};
const Target kPhoto{run_photo, photo_seeds};

}  // namespace agelens::fuzz
