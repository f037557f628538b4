#include "photo/jpeg.hpp"

#include <fmt/core.h>

#include <array>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <opencv2/core.hpp>

// libjpeg's headers need <cstdio> first, and this order.
#include <jpeglib.h>
//
#include <jerror.h>

#include "base/error.hpp"
#include "base/owned.hpp"
#include "photo/decoding.hpp"

namespace agelens {
namespace {

/// A small file of many progressive scans can take hours.
constexpr int kMostScans = 500;
constexpr int kTooManyScans = JMSG_LASTMSGCODE;

/// Turns libjpeg's errors, which may not return, into exceptions.
class Trap : public jpeg_error_mgr {
 public:
  Trap() {
    jpeg_std_error(this);
    error_exit = leave;
    emit_message = [](j_common_ptr codec, int /*level*/) {
      // Cameras write much that libjpeg warns of. Only these mean that pixels are lost.
      const int code = codec->err->msg_code;
      if (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC ||
          (code == JWRN_JPEG_EOF &&
           reinterpret_cast<j_decompress_ptr>(codec)->progressive_mode != FALSE)) {
        leave(codec);
      }
    };
  }

  /// `calls` is left by longjmp, so it may hold nothing that has a destructor.
  template <class Calls>
  void guard(const Calls& calls) {
    if (setjmp(return_) == 0) return calls();
    if (msg_code == JERR_BAD_PRECISION || msg_code == JERR_SOF_UNSUPPORTED) {
      throw Error("is a 12-bit or lossless JPEG, which cannot be read");
    }
    if (msg_code == kTooManyScans) {
      throw Error(fmt::format("has more than the limit of {} progressive scans", kMostScans));
    }
    if (msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
    photo::throw_damaged(message_.data());
  }

  static void leave(j_common_ptr codec) {
    auto* trap = static_cast<Trap*>(codec->err);
    trap->format_message(codec, trap->message_.data());
    std::longjmp(trap->return_, 1);
  }

 private:
  std::jmp_buf return_{};
  std::array<char, JMSG_LENGTH_MAX> message_{};
};

template <class Codec>
struct Trapped : Codec {
  explicit Trapped(Trap& trap) : Codec{} { this->err = &trap; }
  ~Trapped() { jpeg_destroy(reinterpret_cast<j_common_ptr>(this)); }
  Trapped(const Trapped&) = delete;
  Trapped& operator=(const Trapped&) = delete;
};

void limit_scans(j_common_ptr codec) {
  if (reinterpret_cast<j_decompress_ptr>(codec)->input_scan_number <= kMostScans) return;
  codec->err->msg_code = kTooManyScans;
  Trap::leave(codec);
}

int orientation_of(const jpeg_decompress_struct& codec) {
  for (auto* marker = codec.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view block(reinterpret_cast<char*>(marker->data), marker->data_length);
    if (block.starts_with("Exif")) return photo::exif_orientation(block);
  }
  return 1;
}

}  // namespace

cv::Mat decode_jpeg(std::string_view bytes) {
  Trap trap;
  Trapped<jpeg_decompress_struct> codec(trap);
  jpeg_progress_mgr monitor{.progress_monitor = limit_scans};
  trap.guard([&] {
    jpeg_create_decompress(&codec);
    codec.progress = &monitor;
    jpeg_mem_src(&codec, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
    jpeg_save_markers(&codec, JPEG_APP0 + 1, 0xFFFF);
    jpeg_read_header(&codec, TRUE);
  });
  const bool inks = codec.num_components == 4;
  cv::Mat pixels(photo::checked_size(codec.image_width, codec.image_height),
                 inks ? CV_8UC4 : CV_8UC1);
  codec.out_color_space = inks ? JCS_CMYK : JCS_GRAYSCALE;
  trap.guard([&] {
    jpeg_start_decompress(&codec);
    while (codec.output_scanline < codec.output_height) {
      uint8_t* row = pixels.ptr(static_cast<int>(codec.output_scanline));
      jpeg_read_scanlines(&codec, &row, 1);
    }
  });
  // Adobe's programs, which write nearly all CMYK files, store 255 for no ink.
  if (inks && codec.saw_Adobe_marker == FALSE) cv::bitwise_not(pixels, pixels);
  return photo::upright(inks ? photo::grey_from_inks(pixels) : pixels, orientation_of(codec));
}

std::string encode_jpeg(const cv::Mat& picture, int quality) {
  CV_Assert(!picture.empty() && (picture.type() == CV_8UC1 || picture.type() == CV_8UC3));
  Trap trap;
  Trapped<jpeg_compress_struct> codec(trap);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  trap.guard([&] {
    jpeg_create_compress(&codec);
    jpeg_mem_dest(&codec, &bytes, &size);
    codec.image_width = picture.cols;
    codec.image_height = picture.rows;
    codec.input_components = picture.channels();
    codec.in_color_space = picture.channels() == 1 ? JCS_GRAYSCALE : JCS_EXT_BGR;
    jpeg_set_defaults(&codec);
    jpeg_set_quality(&codec, quality, TRUE);
    jpeg_start_compress(&codec, TRUE);
    for (int y = 0; y < picture.rows; ++y) {
      auto* row = const_cast<uint8_t*>(picture.ptr(y));
      jpeg_write_scanlines(&codec, &row, 1);
    }
    jpeg_finish_compress(&codec);
  });
  const Owned<unsigned char, std::free> release(bytes);
  return {reinterpret_cast<char*>(bytes), size};
}

}  // namespace agelens
