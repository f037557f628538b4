#include <fmt/core.h>
#include <tiffio.h>
#include <zlib.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <random>

#include "archive/media.hpp"
#include "base/error.hpp"
#include "image/luma.hpp"
#include "photo/jpeg.hpp"
#include "photo/read_photo.hpp"

// After <cstdio>.
#include <jpeglib.h>

namespace agelens::testing {
namespace {

using namespace std::string_literals;
using Photos = InFolder;

const std::vector<std::string> kFormats = {"p.jpg", "p.png", "p.webp", "p.tif", "p.bmp", "p.ppm"};

/// Smooth, coloured, and unlike any turn or mirror of itself.
cv::Mat picture() {
  cv::Mat_<cv::Vec3b> pixels(48, 64);
  for (int y = 0; y < pixels.rows; ++y) {
    for (int x = 0; x < pixels.cols; ++x) pixels(y, x) = cv::Vec3i(40, 4 * x, 5 * y);
  }
  return pixels;
}

cv::Mat grey() {
  cv::Mat pixels;
  cv::cvtColor(picture(), pixels, cv::COLOR_BGR2GRAY);
  return pixels;
}

double difference(const cv::Mat& a, const cv::Mat& b) {
  return a.size() == b.size() ? cv::norm(a, b, cv::NORM_L1) / static_cast<double>(a.total()) : 255;
}

std::string fault_of(const std::string& path) {
  try {
    read_photo(path);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

std::string big_endian(uint32_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16),
          static_cast<char>(value >> 8), static_cast<char>(value)};
}

std::string png_chunk(const std::string& body) {
  return big_endian(body.size() - 4) + body +
         big_endian(crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

std::string exif(int orientation) {
  return "MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"s + static_cast<char>(orientation) +
         "\0\0\0\0\0\0"s;
}

TEST_F(Photos, EveryFormatGivesTheSameGrey) {
  for (const std::string& name : kFormats) {
    cv::imwrite(name, picture());
    EXPECT_LT(difference(read_photo(name), grey()), 1.5) << name;
  }
  cv::Mat deep;
  picture().convertTo(deep, CV_16U, 256, 100);
  for (const char* name : {"deep.png", "deep.tif"}) {
    cv::imwrite(name, deep);
    EXPECT_LT(difference(read_photo(name), grey()), 1.5) << name;
  }
  cv::imwrite("progressive.jpg", grey(), {cv::IMWRITE_JPEG_PROGRESSIVE, 1});
  std::filesystem::rename("progressive.jpg", "misnamed.PNG");
  EXPECT_LT(difference(read_photo("misnamed.PNG"), grey()), 1.5);
}

TEST_F(Photos, APnmIsScaledByItsOwnWhite) {
  using namespace std::string_literals;
  write_file("12-bit.pgm", "P5\n# 7 of a camera\n3 1\n4095\n\0\0\x08\0\x0F\xFF"s);
  write_file("4-bit.pgm", "P5 3 1 14 \0\x07\x0E"s);
  const cv::Mat expected = (cv::Mat_<uint8_t>(1, 3) << 0, 128, 255);
  EXPECT_LT(difference(read_photo("12-bit.pgm"), expected), 0.5);
  EXPECT_LT(difference(read_photo("4-bit.pgm"), expected), 0.5);
  write_file("cut.pgm", "P5 3 1 4095 12345");
  EXPECT_THROW(read_photo("cut.pgm"), Error);
}

TEST_F(Photos, EveryDepthAndLayoutThatFfmpegWritesGivesTheSameGrey) {
  cv::imwrite("p.png", picture());
  std::string outputs = "-i p.png -flags +ildct interlaced.png -lossless 1 lossless.webp";
  Names names = {"interlaced.png", "lossless.webp"};
  for (const std::string name :
       {"gray.png",     "gray16be.png", "ya8.png",  "ya16be.png",   "rgba64be.png",
        "pal8.png",     "gray16le.tif", "ya8.tif",  "rgba64le.tif", "pal8.tif",
        "yuvj444p.jpg", "yuvj422p.jpg", "gray.bmp", "rgb565le.bmp", "bgra.bmp",
        "pal8.bmp",     "pal8.gif",     "gray.pgm", "gray16be.pgm", "rgb24.ppm",
        "rgb48be.ppm"}) {
    outputs += fmt::format(" -pix_fmt {} {}", name.substr(0, name.find('.')), name);
    names.insert(name);
  }
  ffmpeg(outputs);
  for (const std::string& name : names) {
    const double dither = name.starts_with("pal8") ? 12 : 3;
    EXPECT_LT(difference(read_photo(name), grey()), dither) << name;
  }
}

TEST_F(Photos, ATiffMayBeBigTurnedAndInInks) {
  cv::Mat inks;
  cv::cvtColor(picture(), inks, cv::COLOR_BGR2RGBA);
  cv::rotate(~inks, inks, cv::ROTATE_90_COUNTERCLOCKWISE);
  for (const auto& [mode, bits] :
       {std::pair{"w", 8}, {"wb", 8}, {"w8", 8}, {"w", 16}, {"wb", 16}}) {
    cv::Mat stored;
    inks.convertTo(stored, bits == 8 ? CV_8U : CV_16U, bits == 8 ? 1 : 256);
    TIFF* file = TIFFOpen("p.tif", mode);
    for (const auto& [tag, value] : {std::pair(TIFFTAG_IMAGEWIDTH, inks.cols),
                                     {TIFFTAG_IMAGELENGTH, inks.rows},
                                     {TIFFTAG_SAMPLESPERPIXEL, 4},
                                     {TIFFTAG_BITSPERSAMPLE, bits},
                                     {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_SEPARATED},
                                     {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
                                     {TIFFTAG_ORIENTATION, ORIENTATION_RIGHTTOP}}) {
      TIFFSetField(file, tag, value);
    }
    for (int y = 0; y < inks.rows; ++y) TIFFWriteScanline(file, stored.ptr(y), y, 0);
    TIFFClose(file);
    EXPECT_LT(difference(read_photo("p.tif"), grey()), 1.5) << mode << bits;
  }
}

TEST_F(Photos, AnOrientationMayBeLittleEndianAndLong) {
  const std::string block =
      "Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x04\0\x01\0\0\0\x06\0\0\0\0\0\0\0"s;
  const std::string marker = "\xFF\xE1" + big_endian(block.size() + 2).substr(2) + block;
  EXPECT_EQ(decode_jpeg(encode_jpeg(grey(), 95).insert(2, marker)).size(), cv::Size(48, 64));
}

TEST_F(Photos, AreKnownByTheirEndingInAnyLocale) {
  must("localedef -i tr_TR -f ISO-8859-9 ./tr_TR");
  setenv("LOCPATH", std::filesystem::current_path().c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
  const locale_t turkish = newlocale(LC_CTYPE_MASK, "tr_TR", nullptr);
  unsetenv("LOCPATH");  // NOLINT(concurrency-mt-unsafe)
  ASSERT_NE(turkish, nullptr);
  const locale_t before = uselocale(turkish);
  EXPECT_TRUE(named_as_photo("A.TIF"));
  EXPECT_FALSE(named_as_photo("A.AVI"));
  freelocale(uselocale(before));
}

TEST_F(Photos, AJpegOfEndlessScansIsRefused) {
  cv::imwrite("p.jpg", grey(), {cv::IMWRITE_JPEG_PROGRESSIVE, 1});
  std::string bytes = read_file("p.jpg");
  const size_t first = bytes.find("\xFF\xDA");
  const std::string scan = bytes.substr(first, bytes.find("\xFF\xC4", first) - first);
  for (int i = 0; i < 500; ++i) bytes.insert(first, scan);
  write_file("p.jpg", bytes);
  EXPECT_EQ(fault_of("p.jpg"), "p.jpg: has more than the limit of 500 progressive scans");
}

TEST_F(Photos, WhatIsTransparentIsGrey) {
  cv::Mat pixels;
  cv::cvtColor(picture(), pixels, cv::COLOR_BGR2BGRA);
  pixels.colRange(0, 32).setTo(cv::Scalar(255, 255, 255, 0));
  cv::Mat expected = grey();
  expected.colRange(0, 32) = kOutside;
  for (const char* name : {"p.png", "p.webp", "p.tif"}) {
    cv::imwrite(name, pixels);
    EXPECT_LT(difference(read_photo(name), expected), 1.5) << name;
  }
}

TEST_F(Photos, CmykIsNotANegative) {
  jpeg_compress_struct codec{};
  jpeg_error_mgr errors{};
  codec.err = jpeg_std_error(&errors);
  jpeg_create_compress(&codec);
  std::FILE* file = std::fopen("p.jpg", "wb");
  jpeg_stdio_dest(&codec, file);
  cv::Mat inks;
  cv::cvtColor(picture(), inks, cv::COLOR_BGR2RGBA);  // As Adobe stores them, with no black.
  codec.image_width = inks.cols;
  codec.image_height = inks.rows;
  codec.input_components = 4;
  codec.in_color_space = JCS_CMYK;
  jpeg_set_defaults(&codec);
  jpeg_set_colorspace(&codec, JCS_YCCK);
  jpeg_start_compress(&codec, TRUE);
  for (int y = 0; y < inks.rows; ++y) {
    uint8_t* row = inks.ptr(y);
    jpeg_write_scanlines(&codec, &row, 1);
  }
  jpeg_finish_compress(&codec);
  jpeg_destroy_compress(&codec);
  std::fclose(file);
  EXPECT_LT(difference(read_photo("p.jpg"), grey()), 2);
}

TEST_F(Photos, AllEightOrientationsAgreeWithOpenCv) {
  const std::string jpeg = encode_jpeg(picture(), 95);
  cv::imwrite("p.png", picture());
  const std::string png = read_file("p.png");
  for (int orientation = 1; orientation <= 8; ++orientation) {
    const std::string block = "Exif\0\0"s + exif(orientation);
    write_file("p.jpg", std::string(jpeg).insert(
                            2, "\xFF\xE1" + big_endian(block.size() + 2).substr(2) + block));
    write_file("p.png", std::string(png).insert(33, png_chunk("eXIf" + exif(orientation))));
    const cv::Mat expected = cv::imread("p.jpg", cv::IMREAD_GRAYSCALE);
    ASSERT_EQ(expected.rows, orientation > 4 ? 64 : 48);
    EXPECT_EQ(difference(read_photo("p.jpg"), expected), 0) << orientation;
    EXPECT_LT(difference(read_photo("p.png"), expected), 1.5) << orientation;
  }
}

TEST_F(Photos, TruncatedFilesAreRefused) {
  for (const std::string& name : kFormats) {
    cv::imwrite(name, picture());
    std::filesystem::resize_file(name, std::filesystem::file_size(name) * 4 / 5);
    EXPECT_THAT(fault_of(name), HasSubstr(name + ": is truncated"));
  }
}

TEST_F(Photos, AJpegThatLacksOnlyItsEndMarkIsWhole) {
  const std::string jpeg = encode_jpeg(grey(), 95);
  EXPECT_EQ(difference(decode_jpeg(jpeg.substr(0, jpeg.size() - 2)), decode_jpeg(jpeg)), 0);
}

TEST_F(Photos, AlteredFilesGiveAPictureOrAnError) {
  std::mt19937 random(1);
  for (const std::string& name : kFormats) {
    cv::imwrite(name, picture());
    const std::string whole = read_file(name);
    for (int round = 0; round < 60; ++round) {
      std::string bytes = whole;
      bytes[random() % std::min<size_t>(bytes.size(), round % 2 == 0 ? 200 : 9999)] ^=
          1 << random() % 8;
      write_file(name, bytes);
      EXPECT_NO_THROW(fault_of(name)) << name << round;
    }
  }
}

TEST_F(Photos, EachBadInputIsNamedAndTheOthersAreAnswered) {
  ffmpeg("-i a.mp4 -frames 1 face.JPG");
  write_file("huge.png",
             "\x89PNG\r\n\x1a\n" +
                 png_chunk("IHDR" + big_endian(50000) + big_endian(50000) + "\x08\x06\0\0\0"s) +
                 png_chunk("IDAT"));
  write_file("empty.jpg", "");
  const Outcome outcome = shell(
      "agelens estimate --json huge.png ./face.JPG empty.jpg absent.jpg a.mp4 --age-limit 18");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(lines_of(outcome.err),
              ElementsAre(HasSubstr("huge.png: is 50000x50000 pixels, and the limit is 16384"),
                          HasSubstr("empty.jpg: is empty"),
                          HasSubstr("absent.jpg: cannot be read: No such"),
                          HasSubstr("a.mp4: is not a JPEG")));
  const std::vector<FrameRecord> records = frames_in(outcome.out);
  ASSERT_EQ(records.size(), 1);
  EXPECT_EQ(records[0].source, "./face.JPG");
  EXPECT_TRUE(best_face(records[0]).age.value_or(Age{}).limit);
}

TEST_F(Photos, FoldersComeInOrderWithAnyNumberOfJobs) {
  must("mkdir -p in/deep && ln -s .. in/deep/loop && touch in/notes.txt in/._01.JPG");
  ffmpeg("-i a.mp4 -frames 12 in/deep/%02d.JPG");
  const std::string serial = must("agelens estimate --json -j 1 in");
  EXPECT_EQ(must("agelens estimate --json -j 5 in"), serial);
  const std::vector<FrameRecord> records = frames_in(serial);
  ASSERT_EQ(records.size(), 12);
  for (int i = 0; i < 12; ++i)
    EXPECT_EQ(records[i].source, fmt::format("in/deep/{:02}.JPG", i + 1));
  EXPECT_THAT(must("agelens estimate in/deep/01.JPG"), HasSubstr("90% interval"));
}

}  // namespace
}  // namespace agelens::testing
