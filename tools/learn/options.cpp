#include "agelens/commands.hpp"

namespace agelens {

void add_learning_commands(CLI::App& /*app*/, int& /*status*/) {}

}  // namespace agelens
