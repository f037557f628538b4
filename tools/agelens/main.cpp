#include <CLI/CLI.hpp>
#include <cstdio>
#include <opencv2/core/utility.hpp>

#include "agelens/commands.hpp"

namespace {

int run(int argc, char** argv) {
  cv::setNumThreads(0);  // The commands run whole inputs in parallel instead.
  CLI::App app("Finds and follows faces, and gives each an age with a 90% interval", "agelens");
  app.set_version_flag("--version", AGELENS_VERSION);
  app.require_subcommand(1);
  app.failure_message([](const CLI::App* failed, const CLI::Error& error) {
    return failed->get_subcommands().empty() ? failed->help()
                                             : CLI::FailureMessage::simple(failed, error);
  });
  int status = agelens::kDone;
  agelens::add_archive_commands(app, status);
  agelens::add_watch_command(app, status);
  agelens::add_learning_commands(app, status);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? agelens::kDone : agelens::kWrongUsage;
  }
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "agelens: %s\n", error.what());
    return agelens::kInputFailed;
  }
}
