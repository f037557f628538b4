#pragma once

namespace CLI {
class App;
}

namespace agelens {

enum ExitStatus : int { kDone = 0, kInputFailed = 1, kWrongUsage = 2 };

// Each adds subcommands whose callbacks do the work and set `status`. An Error that leaves a
// callback is printed and gives kInputFailed; a CLI::ParseError gives kWrongUsage.

void add_archive_commands(CLI::App& app, int& status);   ///< annotate, estimate, report
void add_watch_command(CLI::App& app, int& status);      ///< watch
void add_learning_commands(CLI::App& app, int& status);  ///< train, eval, gallery, recognise

}  // namespace agelens
