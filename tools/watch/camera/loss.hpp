#pragma once

#include <gst/gst.h>

#include <string>

namespace agelens::watch {

/// Why a connection ended.
struct Loss {
  std::string cause;     ///< Holds no part of the URL but its host.
  bool refused = false;  ///< The camera did not accept the user or password.
};

/// An error from a camera's pipeline, in words for the integrator.
Loss explain_error(GstMessage* message);

}  // namespace agelens::watch
