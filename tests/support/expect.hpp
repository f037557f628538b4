#pragma once

#include <gtest/gtest.h>

#include <string>

#include "base/error.hpp"

namespace agelens::testing {

inline ::testing::AssertionResult holds(const std::string& text, const std::string& part) {
  return ::testing::AssertionResult(text.find(part) != std::string::npos)
         << "looked for \"" << part << "\" in:\n"
         << text;
}

/// The message of the Error that `action` must throw.
template <class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  ADD_FAILURE() << "nothing was thrown";
  return "";
}

}  // namespace agelens::testing
