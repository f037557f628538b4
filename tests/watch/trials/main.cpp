#include <glib.h>

#include <algorithm>
#include <map>
#include <thread>

#include "base/error.hpp"
#include "trials/trials.hpp"

namespace agelens::testing {

double median(std::vector<double> values) {
  if (values.empty()) throw Error("the trial was too short to measure anything");
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void Footprint::sample(const Process& process) {
  // Not VmRSS, whose pages of code come and go with the machine's other needs.
  megabytes_.push_back(process.status("RssAnon") / 1024.0);
  threads_.push_back(process.status("Threads"));
  descriptors_.push_back(process.descriptors());
}

std::string Footprint::latest() const {
  return fmt::format("{:.0f} MB of data, {} threads, {} descriptors", megabytes_.back(),
                     threads_.back(), descriptors_.back());
}

void Footprint::require_flat(Verdicts& verdicts) const {
  const auto compare = [&](const char* what, const std::vector<double>& all, double slack) {
    const auto fifth = std::ssize(all) / 5;
    const double early = median({all.begin() + fifth, all.begin() + 2 * fifth});
    const double late = median({all.end() - fifth, all.end()});
    verdicts.require(late <= early * 1.05 + slack,
                     fmt::format("{}: {:.1f} early, {:.1f} late", what, early, late));
  };
  compare("MB of data", megabytes_, 2);
  compare("threads", threads_, 2);
  compare("descriptors", descriptors_, 2);
}

}  // namespace agelens::testing

int main(int argc, char** argv) {
  using namespace agelens::testing;
  struct Trial {
    bool (*run)(const TrialOptions&);
    TrialOptions usual;
  };
  const std::map<std::string, Trial> trials = {
      {"soak", {soak, {30, 4}}}, {"load", {load, {1, 16}}}, {"churn", {churn, {0, 64}}}};
  const auto trial = trials.find(argc > 1 ? argv[1] : "");
  TrialOptions options = trial != trials.end() ? trial->second.usual : TrialOptions();
  char* clip = nullptr;
  const std::vector<GOptionEntry> entries = {
      {"minutes", 0, 0, G_OPTION_ARG_DOUBLE, &options.minutes,
       "Usually 30 for soak and 1 for load"},
      {"cameras", 0, 0, G_OPTION_ARG_INT, &options.cameras, "Usually 4, 16 and 64"},
      {"reconnections", 0, 0, G_OPTION_ARG_INT, &options.reconnections, "Of churn; usually 10000"},
      {"seed", 0, 0, G_OPTION_ARG_INT, &options.seed, "Of the soak's faults"},
      {"clip", 0, 0, G_OPTION_ARG_FILENAME, &clip, "What the load trial's cameras show"},
      {}};
  g_autoptr(GOptionContext) context = g_option_context_new("soak|load|churn");
  g_option_context_add_main_entries(context, entries.data(), nullptr);
  if (!g_option_context_parse(context, &argc, &argv, nullptr) || argc != 2 ||
      trial == trials.end() || options.cameras < 1) {
    g_printerr("%s", g_option_context_get_help(context, TRUE, nullptr));
    return 2;
  }
  options.clip = clip != nullptr ? clip : "";
  try {
    const bool passed = trial->second.run(options);
    fmt::print("{} cores; load average {}", std::thread::hardware_concurrency(),
               read_file("/proc/loadavg"));
    return passed ? 0 : 1;
  } catch (const std::exception& error) {
    g_printerr("%s\n", error.what());
    return 1;
  }
}
