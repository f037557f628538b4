#include "agelens/commands.hpp"

namespace agelens {

void add_watch_command(CLI::App& /*app*/, int& /*status*/) {}

}  // namespace agelens
