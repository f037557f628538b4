#include "model/model_file.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <opencv2/core.hpp>

#include "base/atomic_file.hpp"
#include "base/error.hpp"
#include "base/json_text.hpp"

namespace agelens {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::array<char, 8> kMagic = {'A', 'G', 'E', 'L', 'E', 'N', 'S', '\0'};
constexpr int kMaxNesting = 16;
constexpr size_t kMaxIndexBytes = size_t{16} << 20;
/// In the order of OpenCV's depths.
constexpr std::array<std::string_view, 8> kTypes = {"u8",  "i8",  "u16", "i16",
                                                    "i32", "f32", "f64", "f16"};

struct Header {
  std::array<char, 8> magic;
  uint32_t version;
  uint32_t checksum;  ///< CRC-32 of all that follows the header.
  uint32_t index_bytes;
  uint32_t array_bytes;
};

uint32_t checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

bool finite(const cv::Mat& array) {
  if (array.empty() || array.depth() < CV_32F) return true;
  if (array.depth() != CV_16F) return cv::checkRange(array);
  cv::Mat wide;
  array.convertTo(wide, CV_32F);
  return cv::checkRange(wide);
}

/// Sees each value of the index as it is parsed.
bool check_entry(int depth, nlohmann::json::parse_event_t /*event*/, nlohmann::json& value) {
  if (depth > kMaxNesting)
    throw Error(fmt::format("its index is nested more than {} deep", kMaxNesting));
  // Any number may be read as an int, which is undefined for one that does not fit.
  if (value.is_number() && std::abs(value.get<double>()) > std::numeric_limits<int>::max()) {
    throw Error("its index holds a number that is out of range");
  }
  return true;
}

/// Takes the array that `entry` describes off the front of `bytes`.
cv::Mat take_array(const nlohmann::json& entry, std::string_view& bytes) {
  const auto* type = std::ranges::find(kTypes, entry.at("type").get<std::string>());
  const int rows = entry.at("rows");
  const int columns = entry.at("columns");
  if (type == kTypes.end() || rows < 0 || columns < 0) throw Error("an array is malformed");
  const int depth = static_cast<int>(type - kTypes.begin());
  const size_t count = static_cast<size_t>(rows) * columns;
  const size_t each = CV_ELEM_SIZE1(depth);
  if (count > bytes.size() / each) throw Error("an array is larger than the file");
  cv::Mat array(rows, columns, depth);
  std::copy_n(bytes.data(), count * each, array.data);
  bytes.remove_prefix(count * each);
  if (!finite(array)) throw Error("an array holds a value that is not a number");
  return array;
}

}  // namespace

const cv::Mat& ModelFile::array(const std::string& name, int type, int rows, int columns) const {
  const auto found = arrays.find(name);
  if (found == arrays.end()) throw Error(fmt::format("the array '{}' is missing", name));
  const cv::Mat& array = found->second;
  if (array.type() != type || (rows >= 0 && array.rows != rows) ||
      (columns >= 0 && array.cols != columns)) {
    throw Error(fmt::format("the array '{}' has the wrong type or size", name));
  }
  return array;
}

std::string ModelFile::to_bytes() const {
  nlohmann::json index = {{"kind", kind}, {"info", info}, {"arrays", nlohmann::json::array()}};
  std::string data;
  for (const auto& [name, array] : arrays) {
    CV_Assert(array.dims <= 2 && array.channels() == 1);
    if (!finite(array)) throw Error(fmt::format("'{}' holds a value that is not a number", name));
    index["arrays"].push_back({{"name", name},
                               {"type", kTypes.at(array.depth())},
                               {"rows", array.rows},
                               {"columns", array.cols}});
    for (int y = 0; y < array.rows; ++y)
      data.append(array.ptr<char>(y), array.cols * array.elemSize());
  }
  const std::string text = json_text(index);
  const std::string body = text + data;
  if (sizeof(Header) + body.size() > kMaxBytes || text.size() > kMaxIndexBytes) {
    throw Error(fmt::format("the model would be over the limit of {} MB", kMaxBytes >> 20));
  }
  const Header header{kMagic, kVersion, checksum(body), static_cast<uint32_t>(text.size()),
                      static_cast<uint32_t>(data.size())};
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) + body;
}

ModelFile ModelFile::from_bytes(std::string_view bytes) {
  if (!bytes.starts_with(std::string_view(kMagic.data(), kMagic.size()))) {
    throw Error("not an agelens model file");
  }
  Header header{};
  if (bytes.size() < sizeof header) throw Error("the file is truncated");
  std::memcpy(&header, bytes.data(), sizeof header);
  bytes.remove_prefix(sizeof header);
  if (header.version > kVersion) {
    throw Error(fmt::format("format version {} is newer than this agelens reads ({}); upgrade it",
                            header.version, kVersion));
  }
  if (bytes.size() < size_t{header.index_bytes} + header.array_bytes) {
    throw Error("the file is truncated");
  }
  if (header.version == 0 || checksum(bytes) != header.checksum) {
    throw Error("the file is damaged: its checksum does not match");
  }
  if (header.index_bytes > kMaxIndexBytes) {
    throw Error(fmt::format("its index is larger than the limit of {} MB", kMaxIndexBytes >> 20));
  }

  try {
    const auto index = nlohmann::json::parse(bytes.substr(0, header.index_bytes), check_entry);
    bytes.remove_prefix(header.index_bytes);
    ModelFile file{.kind = index.at("kind"), .info = index.at("info"), .arrays = {}};
    for (const auto& entry : index.at("arrays")) {
      file.arrays[entry.at("name")] = take_array(entry, bytes);
    }
    return file;
  } catch (const nlohmann::json::exception& error) {
    throw Error(fmt::format("its index is malformed: {}", error.what()));
  }
}

void ModelFile::save(const std::filesystem::path& path) const {
  write_atomically(path, to_bytes());
}

}  // namespace agelens
