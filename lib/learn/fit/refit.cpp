#include "learn/fit/refit.hpp"

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>
#include <set>
#include <utility>

#include "align/five_point.hpp"
#include "base/error.hpp"
#include "estimate/network_model.hpp"
#include "learn/calibrate.hpp"
#include "learn/data/folds.hpp"
#include "learn/fit/fit_calibration.hpp"
#include "learn/maths/algebra.hpp"
#include "learn/maths/sampling.hpp"
#include "model/model_file.hpp"
#include "model/store.hpp"

namespace agelens {
namespace {

constexpr int kAges = NetworkModel::kAges;
constexpr int kFewestSiteFaces = 40;  // Fewer cannot place a 5% tail.
constexpr int kFolds = 5;
/// After how many steps of descent the layer is tried. Stopping early keeps it near the original.
constexpr std::array kStops = {0, 2, 5, 10, 20, 40, 80};
constexpr float kRate = 6;
constexpr float kMomentum = 0.7F;
constexpr double kSmoothing = 4;  // Years. Neighbouring ages move together.

Matrix probabilities_of(const Matrix& logits) {
  Matrix out(logits.size());
  for (int y = 0; y < out.rows; ++y) {
    const float highest = *std::max_element(logits[y], logits[y] + kAges);
    for (int age = 0; age < kAges; ++age) out(y, age) = std::max(-30.0F, logits(y, age) - highest);
  }
  cv::exp(out, out);
  for (int y = 0; y < out.rows; ++y) out.row(y) /= cv::sum(out.row(y))[0];
  return out;
}

std::vector<int> both_looks(std::span<const int> faces) {
  std::vector<int> rows;
  for (const int face : faces) rows.insert(rows.end(), {2 * face, 2 * face + 1});
  return rows;
}

/// A change to the last layer.
struct Change {
  Matrix weights;
  Matrix biases;

  [[nodiscard]] Matrix applied(const Matrix& inputs, const Matrix& logits) const {
    Matrix changed = logits + dot_products(inputs, weights);
    subtract_row(changed, -biases);
    return changed;
  }
};

/// The change at each of kStops, by gradient descent on the cross-entropy.
std::vector<Change> descend(const Matrix& inputs, const Matrix& logits,
                            std::span<const float> ages) {
  // Centred and scaled, with a constant last, so that one rate suits any network.
  const Matrix mean = column_means(inputs);
  Matrix centred = inputs.clone();
  subtract_row(centred, mean);
  const double scale = std::sqrt(inputs.rows / (centred.dot(centred) + 1e-9));
  Matrix x;
  cv::hconcat(centred * scale, Matrix::ones(inputs.rows, 1), x);

  // The labels say nothing of ages beyond their own, which therefore do not compete. Otherwise a
  // site's adults would teach the network that there are no children.
  const auto column_of = [](float age) { return std::min(cvRound(age), kAges - 1); };
  const cv::Range labelled(column_of(std::ranges::min(ages)),
                           column_of(std::ranges::max(ages)) + 1);
  Matrix rivals(logits.size(), -1e9F);
  logits.colRange(labelled).copyTo(rivals.colRange(labelled));

  Matrix layer = Matrix::zeros(kAges, x.cols);
  Matrix velocity = layer.clone();
  std::vector<Change> changes;
  for (int step = 0;; ++step) {
    if (step == kStops[changes.size()]) {
      const Matrix weights = layer.colRange(0, inputs.cols) * scale;
      changes.push_back({weights, layer.col(inputs.cols).t() - dot_products(mean, weights)});
      if (changes.size() == kStops.size()) return changes;
    }
    Matrix errors = probabilities_of(rivals + dot_products(x, layer));
    for (int y = 0; y < x.rows; ++y) errors(y, column_of(ages[y / 2])) -= 1;
    Matrix gradient = Matrix::zeros(layer.size());
    add_moments(errors, x, gradient);
    cv::GaussianBlur(gradient, gradient, {1, 25}, 1, kSmoothing);
    velocity = kMomentum * velocity - gradient * (kRate / static_cast<float>(x.rows));
    layer += velocity;
  }
}

void change_last_layer(const Change& change, const std::string& prefix, ModelFile& file) {
  nn::Network network = nn::Network::from(file, prefix);
  nn::Layer& last = network.layers.back();
  for (cv::Mat* shared : {&last.weights, &last.weight_scales, &last.biases}) {
    *shared = shared->clone();
  }
  for (int age = 0; age < kAges && cv::countNonZero(change.weights) > 0; ++age) {
    auto& scale = last.weight_scales.at<float>(age);
    Matrix row;
    last.weights.row(age).convertTo(row, CV_32F, scale);
    row += change.weights.row(age);
    scale = static_cast<float>(std::max(cv::norm(row, cv::NORM_INF), 1e-9) / nn::kMaxWeight);
    row.convertTo(last.weights.row(age), CV_8S, 1 / scale);
    last.biases.at<float>(age) += change.biases(age);
  }
  network.store(file, prefix);
}

}  // namespace

bool names_a_network(const std::string& recipe) {
  return recipe == "default" || recipe == "open" || recipe.ends_with(".agm");
}

std::shared_ptr<const ModelFile> Refitter::load(const std::string& model) {
  if (dynamic_cast<const NetworkModel*>(AgeModel::load(model).get()) == nullptr) {
    throw Error(fmt::format("model {}: only a network can be refitted; give a TOML recipe", model));
  }
  auto file = std::make_shared<ModelFile>(read_model(locate_model(model), "age"));
  for (const std::string& prefix : NetworkModel::networks_of(*file)) {
    const nn::Wiring last = nn::Network::from(*file, prefix).layers.back().wiring;
    if (last.kernel != 1 || last.source == nn::kNone || last.skip != nn::kNone) {
      throw Error(fmt::format("model {}: its last layer is not a plain dense one", model));
    }
  }
  return file;
}

Refitter::Refitter(std::shared_ptr<const ModelFile> network, std::span<const LabelledFace> faces,
                   const Watcher& watcher)
    : base_(std::move(network)), faces_(faces) {
  const std::vector<std::string> prefixes = NetworkModel::networks_of(*base_);
  watcher.begin("Describing faces", faces.size() * prefixes.size());
  for (const std::string& prefix : prefixes) networks_.push_back(see(prefix, watcher));
}

Refitter::Seen Refitter::see(const std::string& prefix, const Watcher& watcher) const {
  const auto engine = std::make_shared<nn::Engine>(nn::Network::from(*base_, prefix));
  const nn::Wiring& last = engine->network().layers.back().wiring;
  nn::Runner runner(engine);
  const int side = base_->info.at("side");
  Seen seen;
  for (const LabelledFace& face : faces_) {
    for (const bool mirrored : {false, true}) {
      FaceView view = face.view();
      view.mirrored = mirrored;
      cv::Mat patch = Patch::cut(view, align_five_points(view.landmarks, side), {side, side}).grey;
      normalise(patch);
      seen.logits.push_back(runner.run(patch).reshape(1, 1));
      Matrix inputs;
      runner.activations(last.source)
          .reshape(1, 1)
          .convertTo(inputs, CV_32F, engine->network().input_scale_of(last));
      seen.inputs.push_back(inputs);
    }
    watcher.step();
  }
  return seen;
}

Refitter::Refit Refitter::fit(std::span<const int> faces) const {
  const std::vector<int> people = items_at(number_people(faces_), faces);
  const size_t different = std::set(people.begin(), people.end()).size();
  if (std::ssize(faces) < kFewestSiteFaces || different < kFolds) {
    throw Error(fmt::format("refitting needs {} faces of {} people at least, and has {} of {}",
                            kFewestSiteFaces, kFolds, faces.size(), different));
  }
  const std::vector<int> fold_of = deal_folds(people, kFolds);
  const auto changes_from = [&](const Seen& seen, std::span<const int> learnt) {
    std::vector<float> ages;
    for (const int face : learnt) ages.push_back(faces_[face].label.age);
    const std::vector<int> rows = both_looks(learnt);
    return descend(rows_at(seen.inputs, rows), rows_at(seen.logits, rows), ages);
  };

  std::array<std::vector<AgeReading>, kStops.size()> readings;
  std::array<float, kStops.size()> errors{};
  std::vector<float> ages;
  for (int fold = 0; fold < kFolds; ++fold) {
    const auto [learnt, held] = Split(fold_of, fold, faces);
    for (const int face : held) ages.push_back(faces_[face].label.age);
    const std::vector<int> rows = both_looks(held);
    std::array<Matrix, kStops.size()> sums;  // Over the networks.
    for (Matrix& sum : sums) sum = Matrix::zeros(static_cast<int>(rows.size()), kAges);
    for (const Seen& seen : networks_) {
      const std::vector<Change> changes = changes_from(seen, learnt);
      for (size_t stop = 0; stop < kStops.size(); ++stop) {
        sums[stop] += probabilities_of(
            changes[stop].applied(rows_at(seen.inputs, rows), rows_at(seen.logits, rows)));
      }
    }
    for (size_t stop = 0; stop < kStops.size(); ++stop) {
      for (int i = 0; i < std::ssize(held); ++i) {
        const Matrix mean = (sums[stop].row(2 * i) + sums[stop].row(2 * i + 1)) /
                            (2 * static_cast<double>(networks_.size()));
        readings[stop].push_back(AgeReading::of_distribution({mean[0], kAges}));
        errors[stop] += std::abs(readings[stop].back().years() - faces_[held[i]].label.age) /
                        static_cast<float>(faces.size());
      }
    }
  }
  const size_t best = std::ranges::min_element(errors) - errors.begin();
  std::array<float, 2> widen = fit_widening(readings[best], ages);
  // Adults cannot show that a shorter reach towards childhood is safe.
  if (std::cmp_less(std::ranges::count_if(ages, [](float age) { return age < kAdultAge; }),
                    kFewestYoung)) {
    widen[0] = std::max(widen[0], base_->info.at("widen").at(0).get<float>());
  }
  ModelFile file = *base_;
  file.info["widen"] = widen;
  const std::vector<std::string> prefixes = NetworkModel::networks_of(file);
  for (size_t i = 0; i < prefixes.size(); ++i)
    change_last_layer(changes_from(networks_[i], faces)[best], prefixes[i], file);
  return {file.to_bytes(), errors[0], errors[best]};
}

}  // namespace agelens
