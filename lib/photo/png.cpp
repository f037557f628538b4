#include <png.h>

#include <cstring>
#include <new>
#include <string>
#include <vector>

#include "photo/decoding.hpp"

namespace agelens::photo {
namespace {

class PngReader {
 public:
  explicit PngReader(std::string_view bytes) : rest_(bytes) {
    if (info == nullptr) throw std::bad_alloc();
    png_set_read_fn(png, this, read);
  }
  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;

  /// `calls` is left by longjmp, so it may hold nothing that has a destructor.
  template <class Calls>
  void guard(const Calls& calls) {
    if (setjmp(png_jmpbuf(png)) != 0) throw_damaged(message_);
    calls();
  }

  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail,
                                           [](png_structp, const char* /*warning*/) {});
  png_infop info = png_create_info_struct(png);

 private:
  static void fail(png_structp png, const char* message) {
    static_cast<PngReader*>(png_get_error_ptr(png))->message_ = message;
    png_longjmp(png, 1);
  }

  static void read(png_structp png, png_bytep out, size_t size) {
    std::string_view& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest_;
    if (size > rest.size()) png_error(png, "the file ends early");
    std::memcpy(out, rest.data(), size);
    rest.remove_prefix(size);
  }

  std::string_view rest_;
  std::string message_;
};

}  // namespace

cv::Mat decode_png(std::string_view bytes) {
  PngReader reader(bytes);
  png_structp png = reader.png;
  png_infop info = reader.info;
  reader.guard([&] {
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // Ours has the clearer message.
    png_read_info(png, info);
  });
  const cv::Size size =
      checked_size(png_get_image_width(png, info), png_get_image_height(png, info));
  reader.guard([&] {
    png_set_expand(png);
    png_set_scale_16(png);
    // Weigh the stored values, as video and JPEG do, and not linear light.
    png_set_gamma_fixed(png, PNG_FP_1, PNG_FP_1);
    png_set_rgb_to_gray_fixed(png, PNG_ERROR_ACTION_NONE, 29900, 58700);
    png_set_interlace_handling(png);
    png_read_update_info(png, info);
  });
  cv::Mat pixels(size, CV_8UC(png_get_channels(png, info)));
  std::vector<png_bytep> rows(size.height);
  for (int y = 0; y < size.height; ++y) rows[y] = pixels.ptr(y);
  png_uint_32 exif_size = 0;
  png_bytep exif = nullptr;
  reader.guard([&] {
    png_read_image(png, rows.data());
    png_read_end(png, info);
    png_get_eXIf_1(png, info, &exif_size, &exif);
  });
  return upright(flattened(pixels), exif_orientation({reinterpret_cast<char*>(exif), exif_size}));
}

}  // namespace agelens::photo
