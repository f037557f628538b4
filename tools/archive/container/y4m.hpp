#pragma once

#include <optional>

#include "archive/container/headers.hpp"

namespace agelens {

struct Y4m {
  int64_t width = 0;
  int64_t height = 0;
  uint64_t first_frame = 0;
  /// Of pixels. 0 for a sampling or depth that y4mdec lacks: it takes 10 bits for 8, unawares.
  uint64_t frame_bytes = 0;
};

/// Nothing if the file is of another kind.
std::optional<Y4m> y4m_header(std::string_view head);

bool y4m_overruns(Headers& file, const Y4m& header);

}  // namespace agelens
