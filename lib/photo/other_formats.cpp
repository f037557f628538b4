#include <stb/stb_image.h>
#include <webp/decode.h>
#include <webp/demux.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>
#include <sstream>

#include "base/error.hpp"
#include "base/owned.hpp"
#include "photo/decoding.hpp"

namespace agelens::photo {
namespace {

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
  const Owned<WebPDemuxer, WebPDemuxDelete> file(WebPDemux(&data));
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
  BitmapInput input{bytes};
  const stbi_io_callbacks callbacks{BitmapInput::read, BitmapInput::skip, BitmapInput::ended};
  const Owned<void, stbi_image_free> pixels(
      stbi_load_from_callbacks(&callbacks, &input, &width, &height, &channels, 0));
  if (input.overrun) throw_damaged("the file ends early");
  if (!pixels) throw_damaged(stbi_failure_reason());
  return flattened(cv::Mat(height, width, CV_8UC(channels), pixels.get())).clone();
}

cv::Mat decode_pnm(std::string_view bytes) {
  constexpr size_t kLongestHeader = 1 << 16;
  std::istringstream header(std::string(bytes.substr(0, kLongestHeader)));
  header.imbue(std::locale::classic());
  header.ignore(2);
  std::array<int64_t, 3> numbers{};
  for (int64_t& number : numbers) {
    while ((header >> std::ws).peek() == '#') header.ignore(kLongestHeader, '\n');
    header >> number;
  }
  const auto [width, height, white] = numbers;
  if (!header.good() || white < 1 || white > UINT16_MAX) throw_damaged("a bad PNM header");
  const cv::Size size = checked_size(width, height);
  const int channels = bytes[1] == '6' ? 3 : 1;
  const bool deep = white > UINT8_MAX;
  bytes.remove_prefix(static_cast<size_t>(header.tellg()) + 1);
  if (std::ssize(bytes) < width * height * channels * (deep ? 2 : 1))
    throw_damaged("the file ends early");

  cv::Mat pixels(size, CV_8UC(channels));
  const auto* in = reinterpret_cast<const uint8_t*>(bytes.data());
  const float gain = 255.0F / static_cast<float>(white);
  for (uint8_t& value : std::span(pixels.data, pixels.total() * channels)) {
    value = cv::saturate_cast<uint8_t>(gain * static_cast<float>(deep ? in[0] << 8 | in[1] : *in));
    in += deep ? 2 : 1;
  }
  return flattened(pixels);
}

}  // namespace agelens::photo
