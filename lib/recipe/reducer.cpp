#include "recipe/reducer.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace agelens {

int Reducer::size() const {
  int size = 0;
  for (const Projection& projection : projections) size += projection.size();
  return size;
}

void Reducer::normalise(float* features) const {
  const float* means = mean[0];
  const float* gains = gain[0];
  for (int i = 0; i < mean.cols; ++i) features[i] = (features[i] - means[i]) * gains[i];
}

std::vector<float> Reducer::apply(const float* features) const {
  std::vector<float> normal(features, features + mean.cols);
  normalise(normal.data());
  std::vector<float> reduced(size());
  float* out = reduced.data();
  for (const Projection& projection : projections) {
    const float* in = &normal[projection.columns.start];
    if (projection.basis.values.empty()) {
      std::copy_n(in, projection.size(), out);
    } else {
      projection.basis.multiply(in, out);
    }
    out += projection.size();
  }
  return reduced;
}

void Reducer::store(Arrays& arrays, const std::string& prefix) const {
  arrays[prefix + "mean"] = mean;
  arrays[prefix + "gain"] = gain;
  cv::Mat_<int> ends(1, static_cast<int>(projections.size()));
  for (int i = 0; i < ends.cols; ++i) {
    ends(i) = projections[i].columns.end;
    if (projections[i].basis.values.empty()) continue;
    projections[i].basis.store(arrays, prefix + "basis" + std::to_string(i) + "/");
  }
  arrays[prefix + "ends"] = ends;
}

Reducer Reducer::from(const Stored& stored, int features) {
  Reducer reducer{stored.get("mean", CV_32F, 1, features), stored.get("gain", CV_32F, 1, features)};
  int start = 0;
  for (const int end : cv::Mat_<int>(stored.get("ends", CV_32S, 1))) {
    if (end <= start || end > features) throw Error("its components do not fit its features");
    const Stored basis = stored.under("basis" + std::to_string(reducer.projections.size()));
    reducer.projections.push_back(
        {{start, end}, basis.has("values") ? Packed::from(basis, -1, end - start) : Packed()});
    start = end;
  }
  return reducer;
}

}  // namespace agelens
