#include "learn/fit/feature_table.hpp"

#include <algorithm>
#include <opencv2/core.hpp>

#include "learn/maths/algebra.hpp"
#include "learn/maths/sampling.hpp"
#include "learn/parallel.hpp"

namespace agelens {

FeatureTable::FeatureTable(const Describer& describer, std::span<const LabelledFace> faces,
                           std::vector<View> views)
    : describer_(describer),
      faces_(faces),
      views_(std::move(views)),
      blocks_(describer.blocks()),
      kept_(faces.size() * views_.size()),
      powers_(kept_.size(), -1),
      sweeps_(faces.size()) {}

float FeatureTable::compute(int row, float* out) const {
  const LabelledFace& face = faces_[row / views_.size()];
  const View& view = views_[row % views_.size()];
  const cv::Mat photo = blurred_photo(face.photo, face.found.landmarks, view.sigma);
  const FaceView seen{Luma::of(photo), face.found.landmarks, face.shape, view.mirrored};
  if (out != nullptr) describer_.describe(seen, out);
  return focus_power(seen.frame, seen.landmarks);
}

std::vector<int> FeatureTable::prepare(std::span<const int> faces, std::span<const View> views,
                                       const Watcher& watcher) {
  std::vector<int> rows;
  std::vector<int> fresh;
  for (const int face : faces) {
    for (const View& view : views) {
      const int row = face * views_.size() + (std::ranges::find(views_, view) - views_.begin());
      rows.push_back(row);
      if (powers_[row] >= 0) continue;
      powers_[row] = 0;
      fresh.push_back(row);
      kept_bytes_ += describer_.size() * sizeof(float);
      if (kept_bytes_ <= kBudget) kept_[row].create(1, describer_.size());
    }
  }
  if (!fresh.empty()) watcher.begin("Describing faces", fresh.size());
  parallel_for(fresh.size(), [&](int i) {
    powers_[fresh[i]] = compute(fresh[i], kept_[fresh[i]].ptr<float>());
    watcher.step();
  });
  return rows;
}

Matrix FeatureTable::features(std::span<const int> rows) const {
  Matrix features(static_cast<int>(rows.size()), blocks_.back().end);
  parallel_for(rows.size(), [&](int i) {
    if (kept_[rows[i]].empty()) {
      compute(rows[i], features[i]);
    } else {
      std::copy_n(kept_[rows[i]][0], features.cols, features[i]);
    }
  });
  return features;
}

std::vector<FocusSweep> FeatureTable::sweeps(std::span<const int> faces) {
  std::vector<FocusSweep> sweeps(faces.size());
  parallel_for(faces.size(), [&](int i) {
    auto& known = sweeps_[faces[i]];
    if (!known) known = focus_sweep(faces_[faces[i]].photo, faces_[faces[i]].found.landmarks);
    sweeps[i] = *known;
  });
  return sweeps;
}

void FeatureTable::compact() {
  constexpr int kMostRows = 4000;
  const int count = static_cast<int>(kept_.size());
  if (count > std::min(kMostRows, describer_.size())) return;
  const std::vector<int> rows = prepare(shuffled(faces_.size()), views_);
  Matrix all = features(rows);
  subtract_row(all, column_means(all));
  std::vector<cv::Mat> parts;
  int end = 0;
  for (cv::Range& block : blocks_) {
    const Matrix part = all.colRange(block);
    parts.push_back(block.size() > count ? cholesky(dot_products(part, part), 0) : part);
    block = {end, end + parts.back().cols};
    end = block.end;
  }
  cv::Mat joined;
  cv::hconcat(parts, joined);
  for (int i = 0; i < joined.rows; ++i) kept_[rows[i]] = joined.row(i);
}

}  // namespace agelens
