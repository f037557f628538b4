#pragma once

#include <stdexcept>

namespace agelens {

/// A fault in what the user gave us. The message names the file or setting, and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace agelens
