#include <CLI/CLI.hpp>

#include "agelens/commands.hpp"
#include "common/between.hpp"
#include "watch/check.hpp"
#include "watch/watch.hpp"

namespace agelens {

void add_watch_command(CLI::App& app, int& status) {
  struct Options {
    std::string config;
    bool check = false;
    watch::CheckOptions checking;
  };
  const auto options = std::make_shared<Options>();
  CLI::App* command = app.add_subcommand("watch", "Run live cameras: alerts, events and counts");
  command->add_option("config", options->config, "The TOML file that lists the cameras")
      ->required();
  CLI::Option* check = command->add_flag(
      "--check", options->check, "Validate the file, try each camera and the broker, and exit");
  command
      ->add_option("--seconds", options->checking.seconds,
                   "How long --check looks through a camera")
      ->capture_default_str()
      ->check(between(0.1, 3600))
      ->needs(check);
  command
      ->add_option("--save-frames", options->checking.frames,
                   "A folder for one frame of each camera, with its zones drawn")
      ->type_name("DIR")
      ->needs(check);
  command->callback([options, &status] {
    const watch::Config config = watch::read_config(options->config);
    const bool done =
        options->check ? watch::check(config, options->checking) : watch::watch(config);
    status = done ? kDone : kInputFailed;
  });
}

}  // namespace agelens
