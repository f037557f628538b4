#include "losses.hpp"

namespace agelens::trainer {
namespace {

using torch::Tensor;

Tensor cross_entropy(const Tensor& logits, const Tensor& truth) {
  return torch::softplus(logits) - logits * truth;
}

/// The mean absolute difference of the last dimension, over the entries that `mask` keeps.
Tensor masked_error(const Tensor& found, const Tensor& truth, const Tensor& mask) {
  return ((found - truth).abs().mean(-1) * mask).sum() / mask.sum().clamp_min(1);
}

Judgement judge_finder(const Tensor& output, const Tensor& target) {
  const Tensor cells = output.reshape({-1, output.size(-1)});
  const Tensor truth = target.reshape({-1, finder_target::kSize});
  const Tensor weights = truth.select(1, finder_target::kWeight);
  Tensor scores = truth.select(1, finder_target::kScore) * weights;
  const Tensor faces = scores.nonzero().squeeze(1);
  const Tensor shares = scores.index_select(0, faces);
  const Tensor total = shares.sum().clamp_min(1);
  const Tensor errors = (cells.index_select(0, faces).slice(1, 1) -
                         truth.index_select(0, faces).slice(1, finder_target::kBox))
                            .abs();
  const Tensor miss = 1.5 * errors.slice(1, 0, 2).sum(1) + 0.7 * errors.slice(1, 2).sum(1);
  const Tensor box = (miss * shares).sum() / total;

  // A cell is to be only as sure as its box is good.
  scores.index_copy_(0, faces, shares * (1.3 * (-miss.detach()).exp()).clamp_max(1));
  const Tensor logits = cells.select(1, 0).contiguous();
  const Tensor focal =
      cross_entropy(logits, scores) * (logits.sigmoid() - scores).square() * weights;
  return {focal.sum() / total + 1.2 * box, box};
}

/// The intersection over the union of boxes given as centre and logarithms of width and height.
Tensor overlaps(const Tensor& a, const Tensor& b) {
  const Tensor a_size = a.slice(1, 2).exp();
  const Tensor b_size = b.slice(1, 2).exp();
  const Tensor reach = (a_size + b_size) / 2 - (a.slice(1, 0, 2) - b.slice(1, 0, 2)).abs();
  const Tensor common = reach.minimum(a_size.minimum(b_size)).clamp_min(0).prod(1);
  return common / (a_size.prod(1) + b_size.prod(1) - common);
}

Judgement judge_refiner(const Tensor& output, const Tensor& target) {
  using namespace refiner_target;
  const Tensor found = output.flatten(1);
  const Tensor is_face = target.select(1, kIsFace);
  const Tensor found_box = found.slice(1, 1, 5);
  const Tensor true_box = target.slice(1, kBox, kLandmarks);
  const Tensor box = masked_error(found_box, true_box, is_face);
  const Tensor landmarks =
      masked_error(found.slice(1, 5), target.slice(1, kLandmarks), target.select(1, kHasLandmarks));
  // A face whose box comes out wrong is worth no more than a false one.
  const Tensor worth = is_face * (4 * (overlaps(found_box.detach(), true_box) - 0.35)).clamp(0, 1);
  return {cross_entropy(found.select(1, 0), worth).mean() + 4 * box + 3 * landmarks, landmarks};
}

Judgement judge_age(const Tensor& output, const Tensor& target, const Tensor& source_shifts) {
  using namespace age_target;
  const Tensor shifts =
      torch::cat({torch::zeros_like(source_shifts.slice(0, 0, 1)), source_shifts});
  const Tensor logits =
      output.flatten(1) + shifts.index_select(0, target.select(1, kSource).to(torch::kLong));
  const Tensor log_belief = logits.log_softmax(1);
  const Tensor belief = log_belief.exp();
  const Tensor ages = torch::arange(logits.size(1), torch::kFloat).unsqueeze(0);
  const Tensor youngest = target.slice(1, kYoungest, kYoungest + 1);
  const Tensor oldest = target.slice(1, kOldest, kOldest + 1);
  const auto summing_to_one = [](const Tensor& weights) { return weights / weights.sum(1, true); };

  // Flat across the label's range, with edges that soften with age. Within a bin the network's own
  // belief has half the say, so that a ten-year-old is not pulled toward fifteen.
  const Tensor outside = torch::maximum(youngest - ages, ages - oldest).clamp_min(0);
  const Tensor flat = summing_to_one(
      (-0.5 * (outside / (0.5 + 0.04 * ages.clamp(youngest, oldest))).square()).exp());
  const Tensor clear = belief.detach().slice(0, 0, {}, 2).repeat_interleave(2, 0);
  const Tensor own = summing_to_one(flat * (clear + 1e-6));
  const Tensor truth = torch::where(oldest > youngest, (flat + own) / 2, flat);
  // The degraded one of a pair also learns from what the network made of the clear one.
  truth.slice(0, 1, {}, 2).lerp_(clear.slice(0, 1, {}, 2), 0.4);

  // The distance between the cumulative distributions makes a far miss cost more than a near one.
  const Tensor cumulative = belief.cumsum(1);
  const Tensor distance = (cumulative - truth.cumsum(1)).square().sum(1).mean();
  const Tensor median = (cumulative < 0.5).sum(1, true);
  return {-(truth * log_belief).sum(1).mean() + 0.15 * distance,
          (median - (youngest + oldest) / 2).abs().mean()};
}

}  // namespace

Judgement judge(Loss loss, const TorchNetwork& network, const Tensor& output,
                const Tensor& target) {
  if (loss == Loss::kFinder) return judge_finder(output, target);
  if (loss == Loss::kRefiner) return judge_refiner(output, target);
  return judge_age(output, target, network.source_shifts);
}

}  // namespace agelens::trainer
