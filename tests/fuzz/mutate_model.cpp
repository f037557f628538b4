#include "mutate_model.hpp"

#include <zlib.h>

#include <array>
#include <cstring>
#include <opencv2/core.hpp>

#include "model/model_file.hpp"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

namespace agelens::fuzz {
namespace {

using Json = nlohmann::json;

double odd_number(double old, cv::RNG& random) {
  constexpr std::array kEdges = {
      0.0,   1.0,   -1.0, 2.0,  3.0,   4.0,   5.0,       8.0,        16.0, 63.0,  100.0,
      255.0, 512.0, 0.5,  1e-8, 1e-19, 1e-44, 999'999.0, -999'999.0, 3e38, -3e38, 2'147'483'647.0};
  const std::array near = {old + 1, old - 1, old * 2, old / 2, -old, old * 1000};
  return random(2) == 0 ? near.at(random(near.size())) : kEdges.at(random(kEdges.size()));
}

void change_setting(Json& root, cv::RNG& random) {
  Json* parent = &root;
  Json* value = &root;
  while (value->is_structured() && !value->empty() && (value == &root || random(10) != 0)) {
    parent = value;
    value = &*std::next(value->begin(), random(value->size()));
  }
  if (value->is_number() && random(16) != 0) {
    const double number = odd_number(value->get<double>(), random);
    const bool whole = value->is_number_integer() && std::abs(number) < 1e18;
    *value = whole ? Json(static_cast<int64_t>(number)) : Json(number);
  } else if (value->is_boolean()) {
    *value = !value->get<bool>();
  } else if (value->is_array() && !value->empty()) {
    const size_t index = random(value->size());
    random(2) == 0 ? value->erase(index) : value->push_back(Json(value->at(index)));
  } else {
    const std::array<Json, 5> others = {nullptr, "", Json::array(), Json::object(), *parent};
    *value = others.at(random(others.size()));
  }
}

/// With its values repeated or cut.
cv::Mat resized(const cv::Mat& array, int rows, int columns) {
  if (rows < 1 || columns < 1 || int64_t{rows} * columns > 500'000 || array.empty()) {
    return {cv::Size(), array.type()};
  }
  const cv::Mat tiled = cv::repeat(array, rows / array.rows + 1, columns / array.cols + 1);
  return tiled(cv::Rect(0, 0, columns, rows)).clone();
}

void change_array(ModelFile& file, cv::RNG& random) {
  const auto entry = std::next(file.arrays.begin(), random(file.arrays.size()));
  cv::Mat& array = entry->second;
  if (array.empty() || random(20) == 0) return void(file.arrays.erase(entry));
  const cv::Rect one(random.uniform(0, array.cols), random.uniform(0, array.rows), 1, 1);
  const auto length = [&](int old) { return random(2) == 0 ? old : old + random.uniform(-2, 3); };
  if (entry->first == "age-model") {  // A gallery holds a whole model file.
    std::string inner = mutate_model({array.ptr<char>(), array.total()}, random.next());
    array = cv::Mat(1, static_cast<int>(inner.size()), CV_8U, inner.data()).clone();
  } else if (random(6) == 0) {
    array = resized(array, length(array.rows), length(array.cols));
  } else if (random(3) == 0) {
    array.convertTo(array, random(8) == 0 ? random.uniform(0, 8) : -1, odd_number(1, random));
  } else {
    cv::Mat old;
    array(one).convertTo(old, CV_64F);
    (random(4) == 0 ? array : array(one)).setTo(odd_number(old.at<double>(0), random));
  }
}

/// Changes the bytes of the index, as a careless editor would.
std::string change_index(std::string bytes) {
  constexpr size_t kChecksumAt = 12;
  constexpr size_t kIndexBytesAt = 16;
  constexpr size_t kIndexAt = 24;
  uint32_t size = 0;
  std::memcpy(&size, &bytes[kIndexBytesAt], sizeof size);
  auto* index = reinterpret_cast<uint8_t*>(&bytes[kIndexAt]);
  LLVMFuzzerMutate(index, size, size);
  const uint32_t checksum = crc32_z(0, index, bytes.size() - kIndexAt);
  std::memcpy(&bytes[kChecksumAt], &checksum, sizeof checksum);
  return bytes;
}

}  // namespace

void fit_arrays_to_wiring(ModelFile& file) {
  const Json& layers = file.info.at("layers");
  const auto size = [](const Json& value) { return std::clamp(value.get<double>(), 0.0, 600.0); };
  const auto fit = [&](const std::string& name, double rows, double columns, const cv::Mat& start) {
    const cv::Mat& old = file.arrays.try_emplace(name, start).first->second;
    file.arrays[name] = resized(old, static_cast<int>(rows), cv::saturate_cast<int>(columns));
  };
  for (size_t i = 0; i < layers.size(); ++i) {
    const Json& layer = layers.at(i);
    const double inputs =
        layer.at("source") < 0
            ? std::pow(size(file.info.at("packing").at("block")), 2)
            : size(layers.at(static_cast<size_t>(size(layer.at("source")))).at("outputs"));
    const double outputs = size(layer.at("outputs"));
    cv::Mat weights(7, 11, CV_8S);
    cv::RNG(i + 1).fill(weights, cv::RNG::UNIFORM, -40, 50);
    const std::string name = std::to_string(i);
    fit(name + ".weights", outputs, std::pow(size(layer.at("kernel")), 2) * inputs, weights);
    fit(name + ".scales", 1, outputs, cv::Mat(1, 1, CV_32F, cv::Scalar(5e-4)));
    fit(name + ".biases", 1, outputs, cv::Mat(1, 1, CV_32F, cv::Scalar(0.1)));
  }
}

std::string mutate_model(std::string_view bytes, uint32_t seed) try {
  cv::RNG random(seed);
  ModelFile file = ModelFile::from_bytes(bytes);
  if (random(12) == 0) return change_index(std::string(bytes));
  if (!file.arrays.empty() && random(2) == 0) {
    change_array(file, random);
  } else {
    change_setting(file.info, random);
    if (file.info.contains("layers")) fit_arrays_to_wiring(file);
  }
  return file.to_bytes();
} catch (const std::exception&) {
  return "";
}

}  // namespace agelens::fuzz
