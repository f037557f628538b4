#include "summary.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "base/json_text.hpp"
#include "common/table.hpp"
#include "learn/fit/fit_predictor.hpp"

namespace agelens {
namespace {

using Json = nlohmann::ordered_json;

std::vector<std::string> group_names(const std::vector<float>& starts) {
  std::vector<std::string> names;
  for (size_t i = 0; i + 1 < starts.size(); ++i) {
    names.push_back(fmt::format("{:g}-{:g}", starts[i], std::max(starts[i], starts[i + 1] - 1)));
  }
  names.push_back(fmt::format("{:g}+", starts.back()));
  return names;
}

std::string error_table(const std::string& corner, const Summary::Rows& rows) {
  Table table({corner, "faces", "error", "bias", "within 5", "coverage", "width"});
  for (const auto& [name, errors] : rows) {
    table.add({name, std::to_string(errors.count), fmt::format("{:.2f}", errors.mae),
               fmt::format("{:+.2f}", errors.bias),
               fmt::format("{:.1f}%", 100 * errors.cumulative[5]),
               fmt::format("{:.1f}%", 100 * errors.coverage), fmt::format("{:.1f}", errors.width)});
  }
  return table.text();
}

Json json_of(const Errors& errors) {
  return {{"faces", errors.count},
          {"mae", rounded(errors.mae, 4)},
          {"mae_uncalibrated", rounded(errors.mae_uncalibrated, 4)},
          {"bias", rounded(errors.bias, 4)},
          {"interval_coverage", rounded(errors.coverage, 4)},
          {"interval_width", rounded(errors.width, 4)}};
}

Json json_of(const Summary::Rows& rows) {
  Json object = Json::object();
  for (const auto& [name, errors] : rows) object[name] = json_of(errors);
  return object;
}

Json json_of(const Counts& counts) {
  return {{"rows", counts.rows}, {"columns", counts.columns}, {"counts", counts.counts}};
}

}  // namespace

std::string Counts::table(const std::string& corner) const {
  std::vector<std::string> headings = columns;
  headings.insert(headings.begin(), corner);
  Table table(headings);
  for (size_t y = 0; y < rows.size(); ++y) {
    std::vector<std::string> cells = {rows[y]};
    for (const int count : counts[y]) cells.push_back(std::to_string(count));
    table.add(cells);
  }
  return table.text();
}

Summary Summary::of(std::span<const Outcome> outcomes, std::vector<float> edges) {
  std::vector<Outcome> plain;
  std::set<float> sigmas;
  for (const Outcome& outcome : outcomes) {
    sigmas.insert(outcome.sigma);
    if (outcome.sigma == 0) plain.push_back(outcome);
  }
  Summary summary{.all = errors_of(plain)};
  const std::vector<float> bands = {0, 13, 18, 25, 35, 45, 55, 65};
  const std::vector<std::string> band_names = group_names(bands);
  for (int i = 0; i < std::ssize(bands); ++i) {
    const Errors errors =
        errors_of(plain, [&](const Outcome& each) { return group_of(each.truth, bands) == i; });
    if (errors.count > 0) summary.bands.emplace_back(band_names[i], errors);
  }
  if (edges.empty()) edges = bands;
  if (edges[0] > 0) edges.insert(edges.begin(), 0);
  summary.age_groups = {group_names(edges), group_names(edges), age_confusion(plain, edges)};

  if (sigmas.size() < 2) return summary;
  summary.blur_groups.columns = {"blurred", "mostly blurred", "slightly blurred", "mostly focused",
                                 "focused"};
  for (const float sigma : sigmas) {
    const std::string name = fmt::format("{:g}", sigma);
    summary.blurs.emplace_back(
        name, errors_of(outcomes, [&](const Outcome& each) { return each.sigma == sigma; }));
    if (!outcomes.front().blur) continue;
    summary.blur_groups.rows.push_back(name);
    auto& row = summary.blur_groups.counts.emplace_back(summary.blur_groups.columns.size());
    for (const Outcome& each : outcomes) {
      if (each.blur && each.sigma == sigma) ++row[static_cast<size_t>(*each.blur)];
    }
  }
  return summary;
}

std::string Summary::text() const {
  Rows rows = bands;
  rows.emplace_back("all", all);
  std::string text = error_table("age", rows);
  text += "\nAll in years. Coverage is the share of true ages inside the 90% interval.\n";
  if (std::abs(all.mae - all.mae_uncalibrated) >= 0.01) {
    text += fmt::format("Before calibration the error is {:.2f}.\n", all.mae_uncalibrated);
  }
  text += fmt::format("Photos or rows skipped: {}.\n\n", skipped);
  std::vector<std::string> levels = {"within years"};
  std::vector<std::string> shares = {"share"};
  for (const int level : {0, 1, 2, 3, 5, 7, 10, 15}) {
    levels.push_back(std::to_string(level));
    shares.push_back(fmt::format("{:.1f}%", 100 * all.cumulative[level]));
  }
  Table cumulative(levels);
  cumulative.add(shares);
  text += cumulative.text() + "\n" + age_groups.table("true \\ answered");
  text += fmt::format("In the right group: {:.1f}%\n", 100 * accuracy(age_groups.counts));
  if (!blurs.empty()) text += '\n' + error_table("sigma", blurs);
  if (!blur_groups.rows.empty()) text += '\n' + blur_groups.table("sigma \\ measured");
  return text;
}

std::string Summary::json() const {
  Json object = json_of(all);
  object["skipped"] = skipped;
  for (const double share : all.cumulative) object["cumulative_score"].push_back(rounded(share, 4));
  object["age_bands"] = json_of(bands);
  object["group_accuracy"] = rounded(accuracy(age_groups.counts), 4);
  object["group_confusion"] = json_of(age_groups);
  if (!blurs.empty()) object["blur_sweep"] = json_of(blurs);
  if (!blur_groups.rows.empty()) object["blur_confusion"] = json_of(blur_groups);
  return object.dump() + "\n";
}

}  // namespace agelens
