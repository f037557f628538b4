#include <tiffio.h>

#include <array>
#include <cstdio>
#include <opencv2/core.hpp>

#include "base/error.hpp"
#include "base/owned.hpp"
#include "photo/decoding.hpp"

namespace agelens::photo {
namespace {

using Message = std::array<char, 1024>;

int keep_message(TIFF* /*file*/, void* kept, const char* /*module*/, const char* format,
                 va_list arguments) {
  std::vsnprintf(static_cast<Message*>(kept)->data(), sizeof(Message), format, arguments);
  return 1;
}

template <class Value = uint16_t>
Value field(TIFF* file, uint32_t tag) {
  Value value = 0;
  TIFFGetFieldDefaulted(file, tag, &value);
  return value;
}

bool has_deep_inks(TIFF* file) {
  return field(file, TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_SEPARATED &&
         field(file, TIFFTAG_BITSPERSAMPLE) == 16 && field(file, TIFFTAG_SAMPLESPERPIXEL) == 4 &&
         field(file, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG && TIFFIsTiled(file) == 0;
}

/// libtiff turns CMYK into RGB only at 8 bits.
cv::Mat read_deep_inks(TIFF* file, cv::Size size, const Message& error) {
  cv::Mat grey(size, CV_8U);
  cv::Mat stored(1, size.width, CV_16UC4);
  cv::Mat inks;
  for (int y = 0; y < size.height; ++y) {
    if (TIFFReadScanline(file, stored.data, y) < 0) throw_damaged(error.data());
    stored.convertTo(inks, CV_8U, -1.0 / 257, 255);
    grey_from_inks(inks).copyTo(grey.row(y));
  }
  return grey;
}

cv::Mat read_colours(TIFF* file, cv::Size size, const Message& error) {
  TIFFRGBAImage image{};
  if (Message why{}; TIFFRGBAImageBegin(&image, file, 1, why.data()) == 0) {
    throw Error(std::string("is a kind of TIFF that cannot be read: ").append(why.data()));
  }
  const Owned<TIFFRGBAImage, TIFFRGBAImageEnd> end(&image);
  image.req_orientation = image.orientation;  // libtiff would flip, but not turn.
  cv::Mat pixels(size, CV_8UC4);
  if (TIFFRGBAImageGet(&image, pixels.ptr<uint32_t>(), size.width, size.height) == 0) {
    throw_damaged(error.data());
  }
  return flattened(pixels);
}

}  // namespace

cv::Mat decode_tiff(const std::filesystem::path& path) {
  Message error{};
  Message warning{};
  const Owned<TIFFOpenOptions, TIFFOpenOptionsFree> options(TIFFOpenOptionsAlloc());
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_message, &error);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), keep_message, &warning);
  const Owned<TIFF, TIFFClose> opened(TIFFOpenExt(path.c_str(), "rm", options.get()));
  TIFF* file = opened.get();
  if (file == nullptr) throw_damaged(error.data());
  const cv::Size size = checked_size(field<uint32_t>(file, TIFFTAG_IMAGEWIDTH),
                                     field<uint32_t>(file, TIFFTAG_IMAGELENGTH));
  const auto read = has_deep_inks(file) ? read_deep_inks : read_colours;
  return upright(read(file, size, error), field(file, TIFFTAG_ORIENTATION));
}

}  // namespace agelens::photo
