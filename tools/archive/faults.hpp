#pragma once

#include "base/error.hpp"

namespace agelens {

/// A command line that cannot be carried out as it stands. Nothing has been written.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// Ends the whole run, whereas an Error ends one input: an output fails, or the user interrupts.
class RunError : public Error {
 public:
  using Error::Error;
};

}  // namespace agelens
