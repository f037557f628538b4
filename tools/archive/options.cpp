#include "agelens/commands.hpp"

namespace agelens {

void add_archive_commands(CLI::App& /*app*/, int& /*status*/) {}

}  // namespace agelens
