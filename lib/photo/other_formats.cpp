#include <stb/stb_image.h>
#include <webp/decode.h>
#include <webp/demux.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "base/error.hpp"
#include "photo/decoding.hpp"

namespace agelens::photo {
namespace {

template <class Object, class Result>
auto owned(Object* object, Result (*release)(Object*)) {
  return std::unique_ptr<Object, decltype(release)>(object, release);
}

/// Feeds stb, which would otherwise read a missing end as zeros.
struct BitmapInput {
  std::string_view rest;
  bool overrun = false;

  static int read(void* self, char* out, int size) {
    constexpr int kReadAhead = 128;
    auto& [rest, overrun] = *static_cast<BitmapInput*>(self);
    const auto count = static_cast<int>(rest.copy(out, size));
    rest.remove_prefix(count);
    overrun = overrun || (count < size && (count == 0 || size > kReadAhead));
    return count;
  }
  static void skip(void* self, int size) {
    std::string_view& rest = static_cast<BitmapInput*>(self)->rest;
    rest.remove_prefix(std::min<size_t>(size, rest.size()));
  }
  static int ended(void* self) { return static_cast<BitmapInput*>(self)->rest.empty() ? 1 : 0; }
};

}  // namespace

cv::Mat decode_webp(std::string_view bytes) {
  const WebPData data{reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
  const auto file = owned(WebPDemux(&data), WebPDemuxDelete);
  WebPIterator frame{};
  if (!file || WebPDemuxGetFrame(file.get(), 1, &frame) == 0) throw_damaged("no whole WebP frame");
  cv::Mat pixels(checked_size(frame.width, frame.height), CV_8UC4);
  if (WebPDecodeRGBAInto(frame.fragment.bytes, frame.fragment.size, pixels.data, 4 * pixels.total(),
                         4 * pixels.cols) == nullptr) {
    throw_damaged("bad WebP data");
  }
  WebPChunkIterator exif{};
  WebPDemuxGetChunk(file.get(), "EXIF", 1, &exif);
  return upright(
      flattened(pixels),
      exif_orientation({reinterpret_cast<const char*>(exif.chunk.bytes), exif.chunk.size}));
}

cv::Mat decode_bitmap(std::string_view bytes) {
  const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
  const auto length = static_cast<int>(bytes.size());
  int width = 0;
  int height = 0;
  int channels = 0;
  if (stbi_info_from_memory(data, length, &width, &height, &channels) == 0) {
    throw Error("is damaged, or a compressed BMP, which cannot be read");
  }
  checked_size(width, std::abs(int64_t{height}));  // A BMP stored top first has a negative height.
  if (stbi_is_16_bit_from_memory(data, length) != 0) {
    throw Error("is a 16-bit PNM, which cannot be read; save it as PNG");
  }
  BitmapInput input{bytes};
  const stbi_io_callbacks callbacks{BitmapInput::read, BitmapInput::skip, BitmapInput::ended};
  const auto pixels = owned<void>(
      stbi_load_from_callbacks(&callbacks, &input, &width, &height, &channels, 0), stbi_image_free);
  if (input.overrun) throw_damaged("the file ends early");
  if (!pixels) throw_damaged(stbi_failure_reason());
  return flattened(cv::Mat(height, width, CV_8UC(channels), pixels.get())).clone();
}

}  // namespace agelens::photo
